mod builder;
mod completion;
mod generated;
mod listeners;
mod reading;
mod repetition;
mod sentries;
mod tasks;
