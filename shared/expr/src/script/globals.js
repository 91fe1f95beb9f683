// Gives a script its globals, and returns what to call when it ends.
(askHost, settingJson, installDates, installJava) => {
  const { parse, stringify, rawJSON } = JSON;
  const { defineProperty, keys } = Object;
  const setting = parse(settingJson);
  const hide = (name, value) => defineProperty(globalThis, name, { value, configurable: true, writable: true });

  // A number that a double would round keeps its digits: an integer as a BigInt, and any other as one of these.
  class LongNumber extends Number {
    #digits;
    constructor(digits) {
      super(digits);
      this.#digits = digits;
    }
    toString() {
      return this.#digits;
    }
    toJSON() {
      return rawJSON(this.#digits);
    }
  }
  BigInt.prototype.toJSON = function () {
    return rawJSON(`${this}`);
  };
  const isSafe = (number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER;
  const exactly = (_, value, { source }) => {
    if (typeof value !== "number") return value;
    if (isSafe(value) && (`${value}` === source || /^-?[\d.]{1,15}(e[-+]?\d\d?)?$/i.test(source))) return value;
    return /^-?\d+$/.test(source) ? BigInt(source) : new LongNumber(source);
  };
  const decode = (json) => parse(json, /[\d.]{16}|\de/i.test(json) ? exactly : undefined);
  JSON.parse = (json, reviver) => (reviver ? parse(json, reviver) : decode(`${json}`));

  const storable = (key, value) => {
    if (key.startsWith("$serde_json::")) throw new TypeError(`o nome '${key}' é reservado`);
    if (typeof value === "number" && !isSafe(value)) {
      throw new RangeError(`o número ${value} não é exato e não pode ser guardado; use um texto ou um BigInt`);
    }
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };
  const encode = (value) => stringify(value, storable) ?? "null";
  const adopt = installJava ? installJava(setting.javaMethods) : (value) => value;
  const ask = (object, member, given) => adopt(decode(askHost(encode([object, member, given]))));

  // A variable is fetched when it is first read, and stored again if the script changes it in place.
  const fetched = new Map();
  const read = (name) => {
    if (!fetched.has(name)) {
      const value = ask("execution", "getVariable", [name]);
      fetched.set(name, { value, before: typeof value === "object" && stringify(value) });
    }
    return fetched.get(name).value;
  };
  const storeChanges = () => {
    for (const [name, { value, before }] of fetched) {
      if (before && stringify(value) !== before) ask("host", "update", [name, value]);
    }
  };
  const expose = (name) => {
    if (name in globalThis) return;
    const set = (value) => defineProperty(globalThis, name, { value, enumerable: true, writable: true });
    defineProperty(globalThis, name, { get: () => read(name), set, configurable: true });
  };

  const objects = {};
  const method =
    (object, member) =>
    (...given) => {
      const name = `${given[0]}`;
      if (member === "getVariable" && given.length === 1 && object !== "caseInstance") return read(name);
      const answer = ask(object, member, given);
      if (member === "getExecution") return objects.execution;
      if (!member.includes("Variable")) return answer;
      if (/^(set|remove)/.test(member)) fetched.delete(name);
      if (member.startsWith("set")) expose(name);
      return answer;
    };
  for (const object of setting.objects) {
    const get = (_, member) => {
      if (typeof member !== "string" || member === "toJSON") return undefined;
      if (member === "getVariable" || ask("host", "isMethod", [object, member])) return method(object, member);
      const answer = ask(object, member, null);
      return member === "execution" ? objects.execution : answer;
    };
    // As with a Java bean, assigning calls the setter.
    const set = (_, member, value) => {
      ask(object, `set${member.charAt(0).toUpperCase()}${member.slice(1)}`, [value]);
      return true;
    };
    hide(object, (objects[object] = new Proxy({}, { get, set })));
  }
  hide("authenticatedUserId", setting.userId);

  class BpmnError extends Error {
    constructor(errorCode, message = "") {
      super(message);
      this.errorCode = `${errorCode ?? ""}`;
    }
  }
  const api = { engine: { delegate: { BpmnError } } };
  hide("BpmnError", BpmnError);

  // A linear congruential generator modulo 2^64, so that a step that is run again gives the same result.
  let state;
  const advance = (from, by) => BigInt.asUintN(64, from * 6364136223846793005n + by);
  Math.random = () => {
    state ??= [...setting.seed].reduce((hash, letter) => advance(hash, BigInt(letter.codePointAt(0))), 0n);
    state = advance(advance(state, 1442695040888963407n), 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };

  if (installDates) installDates(setting.now, (member, value) => ask("host", member, [value]));
  else delete globalThis.Date;
  // A proxy could lie about its length to the metered methods.
  delete globalThis.Proxy;
  setting.variables.forEach(expose);
  // After the variables, which may well have these names.
  const ignore = () => {};
  const extras = { org: { flowable: api, activiti: api }, print: ignore, console: { log: ignore } };
  for (const name in extras) if (!(name in globalThis)) hide(name, extras[name]);

  return {
    returned(result) {
      storeChanges();
      for (const name of setting.storesGlobals ? keys(globalThis) : []) {
        const value = globalThis[name];
        if (value !== undefined && typeof value !== "function") ask("execution", "setVariable", [name, value]);
      }
      return encode(result);
    },
    threw(error) {
      if (!(error instanceof BpmnError)) return undefined;
      storeChanges();
      return error.errorCode;
    },
  };
};
