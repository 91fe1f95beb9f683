// Makes `Date` tell the step's time in the tenant's zone, instead of the machine's in its own.
(now, ask) => {
  const Native = Date;
  const { prototype, UTC } = Native;
  const { getTime, setTime, toISOString } = prototype;
  const offsetAt = (time) => ask("offset", time) * 1000;
  // A date whose UTC fields are the local fields of `date`, and the way back.
  const toWall = (date) => new Native(getTime.call(date) + offsetAt(getTime.call(date) || 0));
  const fromWall = (wall) => (isNaN(wall) ? NaN : (ask("instant", toISOString.call(new Native(wall)).slice(0, -1)) ?? NaN));
  // Only ISO 8601. Unlike in a browser a bare day is local, as it is everywhere else in a model.
  const parse = (text) => ask("instant", `${text}`) ?? NaN;

  const timeOf = (given) => {
    if (given.length !== 1) return given.length ? fromWall(UTC(...given)) : now;
    const [only] = given;
    if (only instanceof Native) return getTime.call(only);
    return typeof only === "string" ? parse(only) : Number(only);
  };
  globalThis.Date = prototype.constructor = function (...given) {
    return new.target ? new Native(timeOf(given)) : new Native(now).toString();
  };
  Object.assign(Date, { prototype, UTC, parse, now: () => now });

  for (const field of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    prototype[`get${field}`] = function () {
      return toWall(this)[`getUTC${field}`]();
    };
    if (field === "Day") continue;
    prototype[`set${field}`] = function (...given) {
      return setTime.call(this, fromWall(toWall(this)[`setUTC${field}`](...given)));
    };
  }
  prototype.getTimezoneOffset = function () {
    return (getTime.call(this) - getTime.call(toWall(this))) / 60000;
  };
  prototype.toString = function () {
    return isNaN(this) ? "Invalid Date" : toISOString.call(this);
  };
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (/^(toLocale|toDateString|toTimeString|[gs]etYear)/.test(name)) delete prototype[name];
  }
};
