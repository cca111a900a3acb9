// What every tool is asked to do, and what the site must have recorded afterwards.

/**
 * @typedef {object} Step
 * @property {'click'|'type'|'select'|'check'} act
 * @property {string} role
 * @property {string} name
 * @property {string} [text] what to type or select
 * @property {boolean} [submit] press Enter after typing
 * @property {string} [page] a heading of the page that the step is on, where the page before has a control of the same name
 *
 * @typedef {object} Journey
 * @property {string} name
 * @property {string} start
 * @property {string} goal
 * @property {Step[]} steps
 * @property {string} done text that tells a tool that it has arrived
 * @property {string} [doneURL] part of the last address, where that text shows earlier too
 * @property {boolean} [endsAtClick] a peer need not wait for that text
 * @property {string[]} record exactly what the site must record, in order
 */

/** @returns {Step} */
const link = (name, page) => ({ act: 'click', role: 'link', name, page });
/** @returns {Step} */
const button = (name) => ({ act: 'click', role: 'button', name });
/** @returns {Step} */
const type = (name, text, submit = false) => ({ act: 'type', role: 'textbox', name, text, submit });
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);

/** A wizard of tiny pages. @returns {Journey} */
const wizard = (name, clicks) => ({
  name,
  start: `/wizard/${clicks}/0`,
  goal: 'Go through every step of the wizard',
  steps: range(1, clicks).map((n) => link(`Go to step ${n}`)),
  done: 'The wizard is complete',
  record: range(0, clicks).map((n) => `/wizard/${clicks}/${n}`),
});

/** Runs first in each process, and is timed from the process's start. */
export const firstClick = { ...wizard('start', 1), endsAtClick: true };

const todos = ['Water the ferns', 'Oil the gate', 'Read the meter'];

/** @type {Journey[]} */
export const journeys = [
  wizard('wizard', 8),
  {
    name: 'todomvc',
    start: '/todomvc/index.html',
    goal: `Add the todos ${todos.map((t) => `"${t}"`).join(', ')}, then show the Active filter, then the Completed filter`,
    steps: [...todos.map((t) => type('What needs to be done?', t, true)), link('Active'), link('Completed')],
    done: '3 items left',
    doneURL: '#/completed',
    record: ['/todomvc/index.html', `/record #/active ${todos}`, `/record #/completed ${todos}`],
  },
  {
    name: 'docs',
    start: '/docs/index.html',
    goal: 'Open the Library Reference, then Built-in Types, then Built-in Exceptions, then Text Processing Services',
    steps: [
      link('Library Reference'),
      link('Built-in Types', 'The Python Standard Library'),
      link('Built-in Exceptions', 'Built-in Types'),
      link('Text Processing Services', 'Built-in Exceptions'),
    ],
    done: 'provide a wide range of string',
    record: ['index', 'library/index', 'library/stdtypes', 'library/exceptions', 'library/text'].map((p) => `/docs/${p}.html`),
  },
  {
    name: 'form',
    start: '/pages/form.html',
    goal: 'Find trains from "Quito" to "Cuenca" for "2" travellers in First class, with a bicycle',
    steps: [
      type('Origin', 'Quito'),
      type('Destination', 'Cuenca'),
      type('Travellers', '2'),
      { act: 'select', role: 'combobox', name: 'Class', text: 'First' },
      { act: 'check', role: 'checkbox', name: 'Bicycle' },
      button('Show trains'),
    ],
    done: 'Trains that match',
    record: ['/pages/form.html', '/pages/trains.html?from=Quito&to=Cuenca&travellers=2&class=First&bicycle=on'],
  },
  {
    name: 'late',
    start: '/pages/late.html',
    goal: 'Open the Weekly report and show its details',
    steps: [button('Weekly report'), button('Show details')],
    done: 'All systems were up',
    record: ['/pages/late.html', '/slow/reports', '/slow/summary', '/slow/details'],
  },
];

/** Clicks that each change a little of a large page. @returns {Journey} */
export const growth = (kind, size, clicks = 8) => ({
  name: `${kind} ${size}`,
  start: `/large/${kind}/${size}`,
  goal: `Press Count until the count is ${clicks}`,
  steps: range(1, clicks).map(() => button('Count')),
  done: `The count is ${clicks}`,
  record: [`/large/${kind}/${size}`, ...range(1, clicks).map((n) => `/record ${n}`)],
});

/** Leaves the browser on a page whose spinner never stops. @type {Journey} */
export const spinner = {
  name: 'spinner',
  start: '/pages/spinner.html',
  goal: 'Start the import',
  steps: [button('Import')],
  done: 'Importing',
  record: ['/pages/spinner.html'],
};
