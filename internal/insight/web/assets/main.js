class ListPage {
  node = h('div');
  runs = 50;
  refresh = async () => {};
  shown = '';

  /** @param {JobList} list */
  show({jobs, earlier, problem}) {
    document.title = 'Jobs · Rackfold';
    /** @param {JobRow} job */
    const percent = job => job.reused ? 100 : job.reduces ? (job.progress.map + job.progress.reduce) / 2 : job.progress.map;
    put(this.node, h('div.title', h('h1', 'Jobs')), problem && h('pre.warning', problem), h('section.card.jobs',
      jobs.length ? table(['Name', 'Id', 'State', 'Progress', 'Where', 'Started', '>Time'], jobs.map(job => [
        h('a', {href: `#${job.id}`}, job.name || job.id), h('span.faint', job.id), badge(job), meter(percent(job), 'map'), job.where,
        job.start && new Date(job.start).toLocaleString(), job.start && duration(job.seconds)])) : h('p.faint', 'There are none yet. Try: rackfold example wordcount README.md out'),
      earlier > 0 && h('p', h('button', {onclick: () => { this.runs *= 2; this.refresh(); }}, `Show more of ${plural(earlier, 'earlier run')}`))));
    return true;
  }
}

/** @type {JobPage | ListPage} */
let current;

// The pause between looks grows with their cost, so that a huge job keeps neither end busy.
function route() {
  const id = /^#job_\d+_\d+$/.test(location.hash) ? location.hash.slice(1) : report?.first;
  current = id ? new JobPage() : new ListPage();
  const page = current, problem = h('pre.error', {hidden: ''});
  /** @type {number} */
  let timer;
  page.refresh = async () => {
    const began = performance.now();
    let again = !report;
    clearTimeout(timer);
    try {
      const answer = await ask(id ? `jobs/${id}` : `jobs?runs=${/** @type {ListPage} */ (page).runs}`), text = id ? null : JSON.stringify(answer);
      if (page !== current) return;
      // Building the page again would drop what the reader has selected.
      if (!page.node.isConnected || getSelection().isCollapsed && (!text || text !== page.shown)) {
        problem.after(...page.node.isConnected ? [] : [page.node]);
        [again, page.shown] = [page.show(answer), text];
      }
      problem.hidden = true;
    } catch (error) {
      put(problem, error.message).hidden = false;
    }
    if (again && page === current) timer = setTimeout(page.refresh, Math.max(1000, 5 * (performance.now() - began)));
  };
  put(document.querySelector('main'), h('nav', h('a.brand', {href: '#'}, 'Rackfold'), report ? h('span.faint', 'report') : id && h('a', {href: '#'}, 'All jobs')), problem);
  page.refresh();
}

addEventListener('hashchange', route);
route();
