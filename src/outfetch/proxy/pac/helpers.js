// The functions that PAC scripts expect: Netscape's, and Microsoft's for IPv6.
// The value of this file is the function through which worker.py drives the script.
(() => {
  "use strict";
  const { parse, stringify } = JSON;
  const { Date: RealDate, Math: { random } } = globalThis;
  const MAX_RESULT_CHARS = 8192;
  const OWN_ADDRESSES = "";

  let answers = {};
  let consulted = new Set();
  let missing = null;
  let volatile = false;
  let volatileAtLoad = false;

  // ---- Addresses

  // The script cannot wait for DNS. It is abandoned, and run again when the answer is known.
  function lookUp(name) {
    if (!Object.hasOwn(answers, name)) {
      missing ??= name;
      throw new Error("waiting for DNS");
    }
    consulted.add(name);
    return answers[name];
  }

  const IPV4 = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/;
  const isIPv4 = (text) => ipv4(text) !== null;

  function ipv4(text) {
    const octets = IPV4.exec(text);
    if (!octets || octets[1] > 255 || octets[2] > 255 || octets[3] > 255 || octets[4] > 255) return null;
    return (octets[1] << 24) | (octets[2] << 16) | (octets[3] << 8) | octets[4];
  }

  // An address as a string of 32 or 128 binary digits, or null.
  function bits(text) {
    const binary = (number, width) => (number >>> 0).toString(2).padStart(width, "0");
    if (isIPv4(text)) return binary(ipv4(text), 32);
    const group = (part) => (/^[0-9a-f]{1,4}$/i.test(part) ? binary(parseInt(part, 16), 16)
      : isIPv4(part) ? bits(part) : "?");
    const halves = text.split("::").map((half) => (half ? half.split(":").map(group).join("") : ""));
    const all = halves.length === 2 ? halves[0].padEnd(128 - halves[1].length, "0") + halves[1] : halves[0];
    return halves.length <= 2 && /^[01]{128}$/.test(all) ? all : null;
  }

  function addressesOf(host) {
    const name = String(host).toLowerCase();
    if (isIPv4(name) || (name.includes(":") && bits(name))) return [name];
    return /^[\w.-]{1,254}$/.test(name) ? lookUp(name) : [];
  }

  const dnsResolve = (host) => addressesOf(host).find((address) => !address.includes(":")) ?? null;

  // Scripts test one host against thousands of ranges.
  let lastHost, lastAddress;

  function isInNet(host, pattern, mask) {
    if (host !== lastHost) {
      lastAddress = host ? ipv4(dnsResolve(host)) : null;
      lastHost = host;
    }
    const network = ipv4(String(pattern).trim());
    const netmask = ipv4(String(mask).trim());
    return lastAddress !== null && network !== null && netmask !== null && ((lastAddress ^ network) & netmask) === 0;
  }

  function isInNetEx(hosts, prefixes) {
    const addresses = String(hosts).split(";").flatMap((host) => addressesOf(host.trim())).map(bits);
    return String(prefixes).split(";").some((prefix) => {
      const [base, length] = prefix.trim().split("/");
      const network = bits(base);
      if (!network || !/^\d+$/.test(length) || length > network.length) return false;
      const leading = network.slice(0, length);
      return addresses.some((address) => address?.length === network.length && address.startsWith(leading));
    });
  }

  function sortIpAddressList(list) {
    const addresses = String(list).split(";").map((address) => address.trim());
    if (!addresses.every(bits)) return "";
    const key = (address) => (isIPv4(address) ? "b" : "a") + bits(address);
    return addresses.sort((a, b) => (key(a) < key(b) ? -1 : Number(key(a) > key(b)))).join(";");
  }

  // ---- Names

  const globs = new Map();

  // Scripts call this thousands of times a URL, and most calls fail on the pattern's longest literal part.
  function shExpMatch(text, pattern) {
    const glob = globs.get(pattern) ?? addGlob(pattern);
    if (typeof text !== "string") text = String(text);
    return text.includes(glob.literal) && glob.matches(text);
  }

  function addGlob(pattern) {
    if (globs.size >= 50000) globs.clear();
    const glob = compileGlob(String(pattern));
    globs.set(pattern, glob);
    return glob;
  }

  function compileGlob(pattern) {
    // Browsers escape only the dot and hand the rest to a regular expression, and scripts rely on "(a|b)" and "[0-9]".
    if (/[?[(|\\^$+{]/.test(pattern)) {
      const expression = new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*").replaceAll("?", ".")}$`);
      return { literal: "", matches: (text) => expression.test(text) };
    }
    const parts = pattern.split("*");
    return { literal: parts.reduce((a, b) => (b.length > a.length ? b : a)), matches: (text) => hasParts(text, parts) };
  }

  function hasParts(text, [first, ...middle]) {
    const last = middle.pop();
    if (last === undefined) return text === first;
    let position = first.length;
    for (const part of middle) {
      position = text.indexOf(part, position);
      if (position < 0) return false;
      position += part.length;
    }
    return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
  }

  // ---- Times

  const WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
  const MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

  // The arguments without a final "GMT", and a reader of the present moment in the zone that they ask for.
  function withClock(given) {
    const values = given.filter((value) => value !== undefined).map((value) => String(value).toUpperCase());
    const zone = values.at(-1) === "GMT" ? (values.pop(), "UTC") : "";
    const now = new globalThis.Date();
    return [values, (field) => now[`get${zone}${field}`]()];
  }

  // A range that ends before it starts wraps round, as Friday to Monday does.
  function within(start, value, end) {
    return start <= end ? start <= value && value <= end : value >= start || value <= end;
  }

  function weekdayRange(...given) {
    const [days, now] = withClock(given);
    const [start, end = start] = days.map((day) => WEEKDAYS.indexOf(day));
    return start >= 0 && end >= 0 && within(start, now("Day"), end);
  }

  function timeRange(...given) {
    const [values, now] = withClock(given);
    if (![1, 2, 4, 6].includes(values.length)) return false;
    const width = Math.ceil(values.length / 2);
    const total = (parts) => parts.reduce((sum, part) => sum * 60 + Number(part), 0);
    const present = ["Hours", "Minutes", "Seconds"].slice(0, width).map(now);
    return within(total(values.slice(0, width)), total(present), total(values.slice(-width)));
  }

  function dateRange(...given) {
    const [values, now] = withClock(given);
    const kind = (value) => (MONTHS.includes(value) ? "Month" : value > 31 ? "FullYear" : "Date");
    const kinds = values.map(kind);
    const width = new Set(kinds).size;
    if (!width || (values.length !== width && values.length !== 2 * width)) return false;
    const WEIGHTS = { FullYear: 10000, Month: 100, Date: 1 };
    const number = (value) => (kind(value) === "Month" ? MONTHS.indexOf(value) : Number(value));
    const total = (parts) => parts.reduce((sum, part) => sum + number(part) * WEIGHTS[kind(part)], 0);
    const present = kinds.slice(0, width).reduce((sum, field) => sum + now(field) * WEIGHTS[field], 0);
    const [start, end] = [total(values.slice(0, width)), total(values.slice(-width))];
    return (start <= end || !kinds.includes("FullYear")) && within(start, present, end);
  }

  Object.assign(globalThis, {
    isPlainHostName: (host) => !/[.:]/.test(host),
    dnsDomainIs: (host, domain) => host.endsWith(domain),
    localHostOrDomainIs: (host, full) => host === full || String(full).startsWith(`${host}.`),
    dnsDomainLevels: (host) => String(host).split(".").length - 1,
    shExpMatch,
    dnsResolve,
    isResolvable: (host) => dnsResolve(host) !== null,
    isInNet,
    isValidIpAddress: isIPv4,
    convert_addr: (address) => ipv4(address) ?? 0,
    myIpAddress: () => lookUp(OWN_ADDRESSES).find(isIPv4) ?? "127.0.0.1",
    dnsResolveEx: (host) => addressesOf(host).join(";"),
    isResolvableEx: (host) => addressesOf(host).length > 0,
    isInNetEx,
    myIpAddressEx: () => lookUp(OWN_ADDRESSES).join(";"),
    sortIpAddressList,
    getClientVersion: () => "1.0",
    weekdayRange,
    dateRange,
    timeRange,
    alert() {},
    console: { log() {}, warn() {}, error() {} },
  });

  // ---- The driver

  // A result that used the clock or chance is not to be reused.
  let date = RealDate;
  Object.defineProperty(globalThis, "Date", {
    get: () => ((volatile = true), date),
    set: (replacement) => (date = replacement),
    configurable: true,
  });
  Math.random = () => ((volatile = true), random());

  // Most scripts never read their first parameter, and then one result serves a whole host.
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
  let inspected, inspectedReadsUrl;

  function readsUrl(entry) {
    if (entry !== inspected) {
      const source = sourceOf(entry);
      const name = /^(?:function[\s\w]*)?\(\s*(\w+)\s*,\s*\w+\s*\)/.exec(source)?.[1];
      const opaque = !name || /\barguments\b|\beval\b|\\u|\[native code\]/.test(source);
      inspectedReadsUrl = opaque || source.split(new RegExp(`\\b${name}\\b`), 3).length > 2;
      inspected = entry;
    }
    return inspectedReadsUrl;
  }

  function run({ url, host }) {
    const entry = typeof FindProxyForURL === "function" ? FindProxyForURL
      : typeof FindProxyForURLEx === "function" ? FindProxyForURLEx : null;
    if (!entry) return { error: "it defines no FindProxyForURL function" };
    const result = entry(url, host);
    if (result !== null && typeof result !== "string") return { error: `it returned ${typeof result}, not a string` };
    if (result?.length > MAX_RESULT_CHARS) return { error: `it returned over ${MAX_RESULT_CHARS} characters` };
    return { result: result ?? "", volatile: volatile || volatileAtLoad, readsUrl: readsUrl(entry) };
  }

  const commands = {
    begin(question) {
      answers = question.answers;
      consulted = new Set();
      missing = lastHost = lastAddress = null;
      volatile = false;
    },
    missing: () => missing,
    loaded() {
      volatileAtLoad = volatile;
      return stringify([...consulted]);
    },
    find(question) {
      commands.begin(question);
      try {
        const reply = run(question);
        if (missing === null) return stringify(reply);
      } catch (error) {
        if (missing === null) throw error;
      }
      return stringify({ need: missing });
    },
  };
  return (command, question) => commands[command](parse(question));
})();
