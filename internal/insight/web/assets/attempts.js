// AttemptList is the way to an attempt without a mouse, or among too many to see.
class AttemptList {
  static shown = 10;

  /** @param {(attempt: Attempt) => void} onPick */
  constructor(onPick) {
    this.onPick = onPick;
    this.filter = h('input', {type: 'search', placeholder: 'Filter by id, host, state or locality', 'aria-label': 'Filter the attempts', oninput: () => this.show(this.job)});
    this.count = h('span.faint');
    this.rows = h('div');
    this.node = h('section.card.attempts', h('header', h('h2', 'Attempts'), this.count, this.filter), this.rows);
  }

  /** @param {Job} job */
  show(job) {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {Attempt} a */
    const place = a => [levels[a.locality], isCopy(a) && 'speculative', isRetry(a) && 'retry'].filter(Boolean).join(', ');
    const found = job.attempts.filter(a => words.every(word => `${a.id} ${a.host} ${a.rack} ${a.state} ${place(a)}`.toLowerCase().includes(word)));
    /** @param {Attempt} a */
    const rank = a => a.end - a.start + (hasFailed(a) ? 1e9 : 0);
    const first = found.sort((a, b) => rank(b) - rank(a)).slice(0, AttemptList.shown);
    this.job = job;
    this.node.hidden = !job.attempts.length;
    put(this.count, `${first.length} of ${number(found.length)}: the failed, then the slowest`);
    put(this.rows, table(['Attempt', 'State', 'Host', 'Placement', '>Input', '>Time'], first.map(a => [
      h('button.link', {onclick: () => this.onPick(a)}, a.id), badge(a), a.host, place(a), size(a.bytes), duration(a.end - a.start)])));
  }
}

/** @param {Attempt} a @param {() => void} onClose */
async function showAttempt(a, onClose) {
  const body = h('div'), close = h('button', {onclick: () => dialog.close()}, 'Close');
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', {onclose: () => { dialog.remove(); onClose(); }, onclick: (/** @type {Event} */ event) => event.target === dialog && dialog.close()},
    h('div', h('header', h('h2', a.id), badge(a), close), body));
  document.body.append(dialog);
  dialog.showModal();
  /** @param {Child[][]} pairs */
  const facts = pairs => h('dl', pairs.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]));
  const known = [
    ['Where', `${a.host} in ${a.rack}, worker ${a.worker}`], ['Time', `${duration(a.end - a.start)}, from ${duration(a.start)}`],
    ['Phases', a.phases?.map(phase => swatch(phase.name, `${phase.name} ${duration(phase.millis / 1000)}`))], ['Input', size(a.bytes)]];
  try {
    /** @type {AttemptDetail} */
    const d = await ask(`attempts/${a.id}`);
    /** @param {string[]} [list] */
    const lines = list => list?.slice(0, 20).map(line => h('div', line));
    put(body, facts([...known, [d.input?.length > 1 ? `${d.input.length} splits` : 'Split', lines(d.input)], ['Replicas', d.replicas?.join(', ')],
      ['Placement', d.why && `${a.locality ? `${levels[a.locality]}: ` : ''}${d.why}; it waited ${duration(d.waitedMillis / 1000)}`],
      [d.hotKeys?.[0].part ? 'Largest parts of keys' : 'Largest keys', lines(d.hotKeys?.map(hot => `${hot.key}: about ${number(hot.records)} records`))]]),
    d.error && h('pre.error', d.error), d.unheard && h('p.faint', 'It ended before its worker had reported, as while a node fetches the program.'),
    h('h3', 'Log'), d.log ? h('pre.log', d.log) : h('p.faint', 'It has printed nothing.'), counterTables(d.counters));
  } catch (error) {
    put(body, facts(known), h('p.faint', error.message));
  }
}
