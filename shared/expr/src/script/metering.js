// QuickJS counts a built-in call as one step whatever it goes through, so those on texts and arrays pay by size here.
(spend) => {
  const { apply } = Reflect;
  const { isArray, from } = Array;
  const toText = String;
  const size = (it) => (typeof it === "string" || isArray(it) ? it.length : 0);

  const meter = (owner, names, receiver, cost) => {
    for (const name of names.split(" ")) {
      const builtIn = owner[name];
      owner[name] = function (...given) {
        const self = receiver(this);
        spend(cost(size(self), given));
        const result = apply(builtIn, self, given);
        spend(size(result) / 8);
        return result;
      };
    }
  };
  const linear = (length, given) => {
    for (let i = 0; i < given.length; i++) length += size(given[i]);
    return length / 8;
  };
  // A search may compare all of its argument at every position.
  const search = (length, given) => (length * (1 + size(given[0]))) / 64;
  // What only claims a length is copied, which the memory limit bounds.
  const toArray = (it) => (isArray(it) ? it : from(it));
  const same = (it) => it;

  meter(String.prototype, "indexOf lastIndexOf includes split replace replaceAll", toText, search);
  meter(String.prototype, "repeat padStart padEnd toUpperCase toLowerCase normalize localeCompare", toText, linear);
  meter(Array.prototype, "join concat reverse fill copyWithin sort splice flat flatMap", toArray, linear);
  meter(Array.prototype, "slice shift unshift indexOf lastIndexOf includes", toArray, (length) => length / 32);
  meter(JSON, "parse stringify", same, linear);
};
