/** @param {Job} job */
function progress(job) {
  /** @param {string} name @param {number} tasks @param {number} percent */
  const bar = (name, tasks, percent) => h('div.progress', h('span', plural(tasks, name)), meter(percent, name === 'map' ? 'map' : 'reduce'), h('span.number', `${percent}%`));
  return [bar('map', job.maps, job.progress.map), job.reduces > 0 && bar('reducer', job.reduces, job.progress.reduce)];
}

/** @param {Job} job */
function summary(job) {
  return [
    h('div.title', h('h1', job.name || job.id), badge(job)),
    h('p.faint', [job.id, job.where, job.start && new Date(job.start).toLocaleString(), job.output && `output ${job.output}`].filter(Boolean).join(' · ')),
    job.why && h(job.state === 'FAILED' ? 'pre.error' : 'pre', job.why),
    job.warnings?.map(text => h('pre.warning', text))];
}

// A job's column is one past the last of those that it waits for, which come before it.
/** @param {Job} job */
function graph({graph: jobs, id}) {
  const [width, height, gapX, gapY] = [176, 50, 44, 12], places = new Map(), filled = /** @type {number[]} */ ([]);
  for (const job of jobs) {
    const column = Math.max(-1, ...(job.after ?? []).map(earlier => places.get(earlier)?.column ?? -1)) + 1;
    filled[column] = (filled[column] ?? -1) + 1;
    places.set(job.id, {column, x: column * (width + gapX), y: filled[column] * (height + gapY)});
  }
  const edges = jobs.flatMap(job => (job.after ?? []).filter(earlier => places.has(earlier)).map(earlier => {
    const from = places.get(earlier), to = places.get(job.id), [x, y] = [from.x + width, from.y + height / 2], end = to.y + height / 2;
    return svg('path', {d: `M${x} ${y}C${x + gapX / 2} ${y} ${to.x - gapX / 2} ${end} ${to.x - 1} ${end}m-6 -4l6 4l-6 4`});
  }));
  const nodes = jobs.map(job => h('a.node', {href: `#${job.id}`, title: job.name, 'aria-current': job.id === id, style: {left: `${places.get(job.id).x}px`, top: `${places.get(job.id).y}px`}},
    h('b', job.name || job.id), h('div', badge(job), job.start && h('span.faint', duration(job.seconds)))));
  return card('Jobs of this run', h('div.graph', svg('svg', {width: filled.length * (width + gapX) - gapX, height: (Math.max(...filled) + 1) * (height + gapY) - gapY}, edges), nodes));
}

/** @param {Job} job */
function localityCard({locality: l}) {
  const counts = [l.nodeLocal, l.rackLocal, l.offSwitch], all = counts[0] + counts[1] + counts[2], names = Object.keys(levels);
  if (!all) return card('Locality', h('p.faint', 'No finished map has read from a host.'));
  return card('Locality', h('div.figure', `${Math.floor(100 * counts[0] / all)}%`, h('small', 'node-local')),
    h('span.meter', names.map((level, i) => h('i', {style: {width: `${100 * counts[i] / all}%`, background: `var(--${level})`}}))),
    h('div.legend', names.map((level, i) => swatch(level, `${number(counts[i])} ${levels[level]}`))),
    h('p.faint', `Across racks: ${size(l.crossRackInputBytes)} read, ${l.crossRackShuffleBytes ? '≈ ' : ''}${size(l.crossRackShuffleBytes)} shuffled`));
}

// With more partitions than bars, a bar shows the largest of its neighbours.
/** @param {Job} job */
function partitionCard(job) {
  const done = job.attempts.filter(a => a.state === 'SUCCEEDED' && kindOf(a) === 'reduce');
  if (!done.length) return card('Partitions', h('p.faint', job.reduces ? 'No reducer has finished.' : 'There are no reducers.'));
  const sizes = done.map(a => a.bytes).sort((a, b) => a - b), most = sizes.at(-1), bars = Array(Math.min(job.reduces, 100)).fill({bytes: 0});
  for (const a of done) {
    const part = +a.id.split('_')[4], i = Math.floor(part * bars.length / job.reduces);
    if (a.bytes >= bars[i]?.bytes) bars[i] = {bytes: a.bytes, title: `part ${part}: ${size(a.bytes)}`};
  }
  return card('Partitions', h('div.bars', bars.map(bar => h('i', {title: bar.title ?? '', style: {height: `${100 * bar.bytes / (most || 1)}%`}}))),
    h('p.faint', `Smallest ${size(sizes[0])}, median ${size(sizes[sizes.length - 1 >> 1])}, largest ${size(most)}`));
}

/** @param {Finding} f @returns {HTMLElement} */
function finding(f) {
  return h('li', h('div', h('b', f.title), f.lostSeconds > 0 && h('span.badge.lost', `about ${duration(f.lostSeconds)} lost`)),
    f.evidence?.map(text => h('p.faint', text)), f.advice && h('p', f.advice), f.fix?.map(text => h('code', text)), f.causes && h('ol', f.causes.map(finding)));
}

class JobPage {
  refresh = async () => {};
  shown = '';

  constructor() {
    /** @param {Attempt} attempt */
    const pick = attempt => {
      /** @param {string} id */
      const mark = id => { this.timeline.picked = id; this.timeline.paint(); };
      mark(attempt.id);
      showAttempt(attempt, () => mark(null));
    };
    this.timeline = new Timeline(pick);
    this.attempts = new AttemptList(pick);
    this.top = h('div');
    this.bottom = h('div');
    this.node = h('div', this.top, this.timeline.node, this.attempts.node, this.bottom);
  }

  /** @param {Job} job */
  show(job) {
    document.title = `${job.name || job.id} · Rackfold`;
    put(this.top, summary(job), job.graph.length > 1 && graph(job),
      job.start && h('div.columns', card('Progress', h('div.figure', duration(job.seconds)), progress(job)), localityCard(job), partitionCard(job)),
      (job.start || job.findings.length > 0) && card('Doctor', job.findings.length ? h('ol.findings', job.findings.map(finding)) : h('p.faint', job.state === 'RUNNING' ? 'No findings so far.' : 'No findings.')));
    this.timeline.show(job);
    this.attempts.show(job);
    put(this.bottom, job.counters.length > 0 && card('Counters', h('div.flow', counterTables(job.counters))),
      job.settings.length > 0 && card('Changed settings', h('div.wrap', table(['Key', 'Value', 'Default'], job.settings.map(s => [s.key, s.value, s.default])))));
    return job.live;
  }
}
