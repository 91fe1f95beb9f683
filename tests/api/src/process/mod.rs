mod bot_steps;
mod definitions;
mod instances;
mod tasks;
mod timers;
