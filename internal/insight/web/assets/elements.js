// All that comes from a log reaches the page through fill, as text and never as markup.
/** @template {Element & ElementCSSInlineStyle} N @param {N} node @param {Child[]} children */
function fill(node, children) {
  for (const child of /** @type {unknown[]} */ (children).flat(Infinity)) {
    if (child?.constructor === Object) {
      for (const [name, value] of Object.entries(child)) {
        if (name === 'style') Object.assign(node.style, value);
        else if (name.startsWith('on')) Object.assign(node, {[name]: value});
        else node.setAttribute(name, value);
      }
    } else if (child || child === 0) node.append(/** @type {Node | string} */ (child));
  }
  return node;
}

// h('div.card.wide', {attribute: value}, children...)
/** @template {string} S @param {S} selector @param {Child[]} children @returns {ElementOf<S>} */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return /** @type {ElementOf<S>} */ (fill(node, children));
}

/** @type {(tag: string, ...children: Child[]) => SVGElement} */
const svg = (tag, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), children);
/** @type {(node: HTMLElement, ...children: Child[]) => HTMLElement} */
const put = (node, ...children) => { node.replaceChildren(); return fill(node, children); };
/** @param {number} n */
const number = n => n.toLocaleString('en');
/** @param {number} n @param {string} noun */
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const byName = new Intl.Collator('en', {numeric: true}).compare;

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes * 1.025, 1)) / 10), 5);
  return `${+(bytes / 1024 ** power).toPrecision(3)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 1) return `${+(seconds * 1000).toPrecision(3)} ms`;
  if (seconds < 60) return `${+seconds.toPrecision(3)} s`;
  const whole = Math.round(seconds), [large, small, units] = whole < 3600 ? [whole / 60, whole % 60, ['min', 's']] : [whole / 3600, whole % 3600 / 60, ['h', 'min']];
  return `${Math.floor(large)} ${units[0]}${small >= 1 ? ` ${Math.floor(small)} ${units[1]}` : ''}`;
}

/** @param {{state: string, reused?: boolean}} item */
const stateName = ({state, reused}) => reused ? 'up to date' : state === 'PREP' ? 'waiting' : state.toLowerCase();
/** @param {JobRow | Attempt} item */
const badge = item => h(`span.badge.${item.state}`, stateName(item));
/** @param {number} percent @param {string} colour */
const meter = (percent, colour) => h('span.meter', h('i', {style: {width: `${percent}%`, background: `var(--${colour})`}}));
/** @param {string} colour @param {Child[]} label */
const swatch = (colour, ...label) => h('span.key', h('i', {style: {background: `var(--${colour})`}}), label);
/** @param {string} title @param {Child[]} children */
const card = (title, ...children) => h('section.card', h('h2', title), children);

// A heading that starts with > is that of a column of numbers.
/** @param {string[]} headings @param {Child[][]} rows */
function table(headings, rows) {
  /** @type {(tag: string) => (content: Child, i: number) => HTMLElement} */
  const cell = tag => (content, i) => h(headings[i].startsWith('>') ? `${tag}.number` : tag, content);
  return h('div.scroll', h('table',
    h('thead', h('tr', headings.map(text => text.replace('>', '')).map(cell('th')))),
    h('tbody', rows.map(row => h('tr', row.map(cell('td')))))));
}

/** @param {CounterGroup[]} groups */
const counterTables = groups => groups.map(group => table([group.label, '>'], group.counters.map(c => [c.label, number(c.value)])));

// A report holds the answers that the server would give.
const report = JSON.parse(document.getElementById('report').textContent);

/** @param {string} path */
async function ask(path) {
  if (report) {
    if (!report[path]) throw new Error('This report has details only of the failed and the slowest attempts.');
    return report[path];
  }
  const response = await fetch(`${location.pathname.replace(/\/?$/, '/')}api/${path}`).catch(() => { throw new Error('The server does not answer. It may have been stopped.'); });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
