/** @type {Record<string, string>} */
const levels = {node: 'node-local', rack: 'rack-local', 'off-switch': 'off-switch'};
const phaseNames = ['map', 'spill', 'merge', 'copy', 'reduce'];
/** @param {Attempt} attempt */
const kindOf = attempt => ({m: 'map', r: 'reduce', s: 'sample'})[attempt.id.split('_')[3]];
/** @param {Attempt} attempt */
const hasFailed = attempt => attempt.state === 'FAILED';
/** @param {Attempt} attempt */
const isCopy = attempt => attempt.reason === 'speculative';
/** @param {Attempt} attempt */
const isRetry = attempt => !isCopy(attempt) && +attempt.id.split('_')[5] % 1000 > 0;

// A host has a lane for each worker that it ran at once. A worker keeps its lane for life.
/** @param {Attempt[]} attempts */
function lanesOf(attempts) {
  const hosts = [...Map.groupBy(attempts, a => a.host).values()];
  return hosts.sort(([a], [b]) => byName(a.rack, b.rack) || byName(a.host, b.host)).flatMap(own => {
    const lanes = /** @type {Lane[]} */ ([]), {rack, host} = own[0];
    for (const life of Map.groupBy(own, a => a.worker).values()) {
      let lane = lanes.find(l => l.attempts.at(-1).end <= life[0].start);
      if (!lane) {
        lane = {rack, host, first: !lanes.length, attempts: []};
        lanes.push(lane);
      }
      for (const attempt of life) lane.attempts.push(attempt);
    }
    return lanes;
  });
}

// Timeline paints only the lanes in view, so the number of attempts hardly matters.
class Timeline {
  static axis = 24;
  static tallest = 520;
  /** @type {string} */ picked;
  /** @type {string} */ mode;
  /** @type {number[]} */ zoom;
  /** @type {number[]} */ drag;

  /** @param {(attempt: Attempt) => void} onPick */
  constructor(onPick) {
    this.canvas = h('canvas', {role: 'img', 'aria-label': 'Attempts over time, by rack, host and worker'});
    this.track = h('div', this.canvas);
    this.view = h('div.timeline', {onscroll: () => this.paint()}, this.track);
    this.tip = h('div.tip', {hidden: ''});
    this.legend = h('div.legend');
    this.modes = ['locality', 'phase'].map(mode => h('button', {onclick: () => { this.mode = mode; this.paint(); }}, mode));
    this.whole = h('button', {onclick: () => { this.zoom = null; this.paint(); }}, 'zoom out');
    this.node = h('section.card', h('header', h('h2', 'Timeline'), h('span.faint', 'Drag to zoom; click an attempt.'), this.whole, h('span.switch', this.modes)), this.view, this.legend, this.tip);
    this.canvas.onpointerdown = event => {
      this.drag = [event.offsetX, event.offsetX];
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = event => this.hover(event);
    this.canvas.onpointerleave = this.canvas.onpointercancel = () => { this.tip.hidden = true; this.drag = null; };
    this.canvas.onpointerup = event => {
      const ends = [this.drag?.[0] ?? event.offsetX, event.offsetX].sort((a, b) => a - b), hit = this.at(event);
      const [from, to] = ends.map(x => this.timeAt(Math.max(x, this.gutter)));
      if (ends[1] - ends[0] > 5 && to - from > 1e-4) this.zoom = [from, to];
      else if (hit) onPick(hit);
      this.drag = null;
      this.paint();
    };
    new ResizeObserver(() => this.paint()).observe(this.view);
    matchMedia('(prefers-color-scheme: dark)').onchange = () => this.paint();
  }

  /** @param {Job} job */
  show(job) {
    this.lanes = lanesOf(job.attempts);
    this.seconds = Math.max(job.seconds, 1e-3);
    this.spread = this.lanes.some(lane => lane.host !== this.lanes[0].host);
    this.mode ??= this.spread ? 'locality' : this.lanes.length ? 'phase' : undefined;
    this.row = Math.max(4, Math.min(26, Math.floor((Timeline.tallest - Timeline.axis) / this.lanes.length)));
    this.track.style.height = `${Timeline.axis + this.row * this.lanes.length}px`;
    this.node.hidden = !this.lanes.length;
    this.paint();
  }

  get range() { return this.zoom ?? [0, this.seconds]; }
  get scale() { return (this.view.clientWidth - this.gutter - 4) / (this.range[1] - this.range[0]); }
  /** @param {number} x */
  timeAt(x) { return this.range[0] + (x - this.gutter) / this.scale; }

  /** @param {PointerEvent} event */
  at({offsetX: x, offsetY: y}) {
    const lane = this.lanes[Math.floor((y + this.view.scrollTop - Timeline.axis) / this.row)];
    if (y < Timeline.axis || x < this.gutter) return null;
    return lane?.attempts.findLast(a => a.start <= this.timeAt(x + 1) && a.end >= this.timeAt(x - 1));
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const a = !this.drag && this.at(event);
    if (this.drag) {
      this.drag[1] = event.offsetX;
      this.paint();
    }
    this.tip.hidden = !a;
    if (!a) return;
    put(this.tip, h('b', a.id), h('div', `${stateName(a)} on ${a.host}, worker ${a.worker}`), h('div', [duration(a.end - a.start), size(a.bytes), levels[a.locality]].filter(Boolean).join(' · ')));
    Object.assign(this.tip.style, {left: `${Math.min(event.clientX + 14, innerWidth - this.tip.offsetWidth - 20)}px`, top: `${event.clientY + 14}px`});
  }

  paint() {
    const width = this.view.clientWidth, height = Math.min(this.track.offsetHeight, Timeline.tallest);
    if (!width || !this.lanes) return;
    Object.assign(this.canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    Object.assign(this.canvas.style, {width: `${width}px`, height: `${height}px`});
    const pen = this.canvas.getContext('2d'), style = getComputedStyle(this.view), colours = /** @type {Record<string, string>} */ ({});
    /** @param {string} name */
    const ink = name => pen.fillStyle = colours[name] ??= style.getPropertyValue(`--${name}`);
    /** @type {Box} */
    const box = (colour, x, y, w, tall) => { ink(colour); pen.fillRect(x, y, w, tall); };
    /** @param {string} colour @param {string} text @param {number} x @param {number} y @param {number} [room] */
    const write = (colour, text, x, y, room) => { ink(colour); pen.fillText(text, x, y, room); };
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: `11px ${style.fontFamily}`, textBaseline: 'top'});
    const rackWidth = this.spread ? Math.min(Math.max(...new Set(this.lanes.map(l => pen.measureText(l.rack).width))), 90) + 10 : 0;
    this.gutter = rackWidth + Math.min(Math.max(...new Set(this.lanes.map(l => pen.measureText(l.host).width))), 130) + 10;
    const [from, to] = this.range, scale = this.scale, xOf = (/** @type {number} */ time) => this.gutter + (time - from) * scale;
    const step = tickStep(90 / scale), ticks = [];
    for (let i = Math.ceil(from / step); i * step <= to; i++) ticks.push(i * step);
    for (const tick of ticks) box('line', Math.round(xOf(tick)), 0, 1, height);

    const top = this.view.scrollTop, first = Math.floor(top / this.row), yOf = (/** @type {number} */ i) => Timeline.axis + (first + i) * this.row - top;
    const visible = this.lanes.slice(first, first + height / this.row + 1);
    visible.forEach((lane, i) => {
      // A failure goes on top, however brief it was.
      for (const a of [...lane.attempts, ...lane.attempts.filter(hasFailed)]) {
        if (a.end >= from && a.start <= to) this.paintAttempt(a, box, pen, xOf, yOf(i) + (this.row > 8 ? 2 : 1), this.row - (this.row > 8 ? 3 : 1));
      }
    });
    pen.globalAlpha = 1;
    box('card', 0, 0, this.gutter, height);
    let labelled = 0;
    visible.forEach((lane, i) => {
      const y = Math.max(yOf(i), Timeline.axis), newRack = lane.rack !== visible[i - 1]?.rack;
      if (lane.first) box(newRack ? 'faint' : 'line', newRack ? 0 : rackWidth, yOf(i), width, newRack ? .5 : 1);
      if (newRack && this.spread) write('text', lane.rack, 0, y + 3, 90);
      if ((lane.first || !i) && y >= labelled) {
        write('faint', lane.host, rackWidth, y + 3, 130);
        labelled = y + 11;
      }
    });
    box('card', 0, 0, width, Timeline.axis - 1);
    for (const tick of ticks) write('faint', !tick ? '0' : step < 1 && tick >= 1 ? `${+tick.toFixed(6)} s` : duration(tick), Math.min(xOf(tick) - 2, width - 50), 6);
    if (this.drag) box('shade', this.drag[0], 0, this.drag[1] - this.drag[0], height);
    this.describe();
  }

  /** @param {Attempt} a @param {Box} box @param {CanvasRenderingContext2D} pen @param {(time: number) => number} xOf @param {number} y @param {number} tall */
  paintAttempt(a, box, pen, xOf, y, tall) {
    const x = xOf(a.start), full = xOf(a.end) - x, width = Math.max(full > 4 ? full - 1 : full, hasFailed(a) ? 4 : .7);
    const byPhase = this.mode === 'phase', kind = kindOf(a) === 'reduce' ? 'reduce' : 'map';
    const own = {FAILED: 'failed', REVOKED: 'failed', KILLED: 'killed'}[a.state], base = own ?? (!byPhase && a.locality || kind);
    // The phases end with the attempt. What comes before them is its worker's start.
    const phases = own || full < 3 ? [] : a.phases ?? [];
    let time = a.end - phases.reduce((sum, phase) => sum + phase.millis / 1000, 0);
    pen.globalAlpha = phases.length ? .25 : a.state === 'RUNNING' ? .6 : 1;
    box(base, x, y, width, tall);
    for (const {name, millis} of phases) {
      const left = Math.max(xOf(time), x);
      time += millis / 1000;
      pen.globalAlpha = byPhase || name === 'map' || name === 'reduce' ? 1 : name === 'copy' ? .25 : .6;
      box(byPhase ? name : base, left, y, Math.max(Math.min(xOf(time), x + width) - left, 0), tall);
    }
    pen.globalAlpha = 1;
    if (isRetry(a)) box('text', x, y, Math.min(3, width / 2), tall);
    if (isCopy(a)) box('text', x, y + tall / 2 - .75, width, 1.5);
    if (a.id === this.picked) {
      pen.strokeStyle = getComputedStyle(this.view).color;
      pen.lineWidth = 2;
      pen.strokeRect(x - 1, y - 1, width + 2, tall + 2);
    }
  }

  describe() {
    for (const button of this.modes) button.ariaPressed = String(button.textContent === this.mode);
    this.whole.hidden = !this.zoom;
    put(this.legend,
      this.mode === 'phase' ? phaseNames.map(name => swatch(name, name)) : [Object.entries(levels).map(([level, name]) => swatch(level, name)), swatch('reduce', 'reducer')],
      swatch('failed', 'failed'), swatch('killed', 'killed'), h('span.key.retry', h('i'), 'retry'), h('span.key.copy', h('i'), 'speculative'),
      h('span.faint', this.mode === 'phase' ? 'Pale: the worker starts.' : 'Paler: start, spill, merge, copy.'));
  }
}

/** @param {number} least */
function tickStep(least) {
  const steps = least < 10 ? [1, 2, 5, 10].map(n => n * 10 ** Math.floor(Math.log10(least))) : [15, 30, 60, 120, 300, 600, 1800];
  return steps.find(step => step >= least) ?? Math.ceil(least / 3600) * 3600;
}
