// QuickJS counts a built-in call as one step whatever it goes through, so those that go through much pay by size
// here. Paying also looks at the clock.
(spend) => {
  const { apply, ownKeys } = Reflect;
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
  const byArguments = (_, given) => linear(0, given);
  const MEMBER = 4;
  const byMembers = (_, given) => {
    let count = 0;
    for (let i = 0; i < given.length; i++) {
      const it = given[i];
      count += size(it) || (it && (typeof it === "object" || typeof it === "function") ? ownKeys(it).length : 0);
    }
    return count * MEMBER;
  };
  const sizeOfSet = Reflect.getOwnPropertyDescriptor(Set.prototype, "size").get;
  const paidSet = (set) => (spend(apply(sizeOfSet, set, []) * MEMBER), set);

  meter(String.prototype, "indexOf lastIndexOf includes split replace replaceAll", toText, search);
  meter(String.prototype, "repeat padStart padEnd toUpperCase toLowerCase normalize localeCompare", toText, linear);
  meter(Array.prototype, "join concat reverse fill copyWithin sort splice flat flatMap", toArray, linear);
  meter(Array.prototype, "slice shift unshift indexOf lastIndexOf includes", toArray, (length) => length / 32);
  meter(String.prototype, "trim trimStart trimEnd trimLeft trimRight match matchAll search", toText, linear);
  meter(String.prototype, "toLocaleUpperCase toLocaleLowerCase isWellFormed toWellFormed", toText, linear);
  meter(String.prototype, "slice substring substr concat startsWith endsWith", toText, byArguments);
  meter(Array.prototype, "toSorted toReversed toSpliced with toLocaleString", toArray, linear);
  // These call back for each item, which QuickJS counts, but skip holes for nothing.
  meter(Array.prototype, "forEach map filter every some reduce reduceRight", toArray, (length) => length / 32);
  meter(Array, "from", same, byArguments);
  meter(Object, "keys values entries assign freeze seal isFrozen isSealed defineProperties", same, byMembers);
  meter(Object, "getOwnPropertyNames getOwnPropertySymbols getOwnPropertyDescriptors", same, byMembers);
  meter(Reflect, "ownKeys", same, byMembers);
  meter(Set.prototype, "union intersection difference symmetricDifference", paidSet, byArguments);
  meter(Set.prototype, "isSubsetOf isSupersetOf isDisjointFrom", paidSet, byArguments);
  meter(globalThis, "encodeURI encodeURIComponent decodeURI decodeURIComponent escape unescape", same, linear);
  meter(globalThis, "parseInt parseFloat", same, linear);
  meter(JSON, "parse stringify", same, linear);
};
