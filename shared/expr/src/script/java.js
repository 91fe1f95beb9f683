// The methods of Java's lists, maps and texts. Returns what gives them to the maps in a value from the engine.
(names) => {
  // Keeps a text or a number that receives a call from being boxed.
  "use strict";
  const { keys, hasOwn, setPrototypeOf, defineProperty } = Object;
  const isObject = (it) => typeof it === "object" && it !== null && !(it instanceof Number);
  const same = (a, b) => {
    if (!isObject(a) || !isObject(b)) return a === b || (a instanceof Number && b instanceof Number && `${a}` === `${b}`);
    if (a.toJSON instanceof Function) return a.toJSON() === b.toJSON?.();
    if (Array.isArray(a) !== Array.isArray(b) || keys(a).length !== keys(b).length) return false;
    return keys(a).every((key) => hasOwn(b, key) && same(a[key], b[key]));
  };
  const below = (index, end) => {
    if (Number.isInteger(index) && index >= 0 && index < end) return index;
    throw new RangeError("a posição está fora dos limites");
  };
  const install = (prototype, methods) => {
    for (const name of names.filter((name) => hasOwn(methods, name))) {
      const value = function (...given) {
        return methods[name](this, ...given);
      };
      defineProperty(prototype, name, { value, configurable: true, writable: true });
    }
    return prototype;
  };

  install(Number.prototype, { equals: same });
  install(Boolean.prototype, { equals: same });
  install(String.prototype, {
    equals: same,
    equalsIgnoreCase: (text, other) => typeof other === "string" && text.toLowerCase() === other.toLowerCase(),
    isEmpty: (text) => text === "",
    contains: (text, part) => text.includes(part),
  });
  install(Array.prototype, {
    equals: same,
    size: (list) => list.length,
    isEmpty: (list) => list.length === 0,
    get: (list, index) => list[below(index, list.length)],
    contains: (list, wanted) => (isObject(wanted) ? list.some((item) => same(item, wanted)) : list.includes(wanted)),
    add(list, ...given) {
      if (given.length < 2) return list.push(given[0]) > 0;
      list.splice(below(given[0], list.length + 1), 0, given[1]);
    },
  });
  // Not on every object: with an inherited `get`, each property descriptor would be an accessor's.
  const get = (map, key) => (hasOwn(map, key) ? map[key] : null);
  const mapPrototype = install({}, {
    equals: same,
    size: (map) => keys(map).length,
    isEmpty: (map) => keys(map).length === 0,
    get,
    containsKey: hasOwn,
    keySet: keys,
    put(map, key, value) {
      const previous = get(map, key);
      defineProperty(map, key, { value, configurable: true, enumerable: true, writable: true });
      return previous;
    },
  });

  const adopt = (value) => {
    if (!isObject(value)) return value;
    for (const key in value) adopt(value[key]);
    return Array.isArray(value) ? value : setPrototypeOf(value, mapPrototype);
  };
  return adopt;
};
