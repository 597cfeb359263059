// Elements, numbers and words.
"use strict";

/** Strings among the children become text, never markup. Children that are false or null are left out. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter((child) => child !== false && child !== null));
  return made;
}

const note = (...children) => element("p", { className: "note" }, children);
const notice = (...children) => element("p", { className: "notice" }, children);

/** A labelled list of `names`. `onChange` gets the index of the chosen one. */
function chooser(label, names, onChange) {
  const select = element("select", {}, names.map((name) => element("option", {}, name)));
  select.onchange = () => onChange(select.selectedIndex);
  return element("label", {}, `${label} `, select);
}

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const roughFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = (value) => wholeFormat.format(value);
const rough = (value) => (Number.isFinite(value) ? roughFormat.format(value) : "–");
/** A share that falls short of the whole is never rounded up to it. */
const percent = (share) => (Number.isFinite(share) ? `${rough(share < 1 ? Math.min(100 * share, 99.9) : 100)}%` : "–");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const interleaved = (parts, separator) => parts.flatMap((part, i) => (i === 0 ? [part] : [separator, part]));

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const worstFirst = (items, valueOf) => [...items].sort((a, b) => valueOf(b) - valueOf(a));
const fromOneTo = (last) => Array.from({ length: last }, (_, i) => i + 1);

/** A map from each key to the items that have it. */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Of values that are sorted. */
const quantile = (sorted, share) => sorted[Math.floor(share * (sorted.length - 1) + 0.5)];

function obtain(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

function rowsOf({ columns, rows }) {
  return rows.map((row) => {
    const named = {};
    columns.forEach((column, i) => (named[column] = row[i]));
    return named;
  });
}
