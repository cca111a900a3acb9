// A flawless host model that takes no time, for the tools that leave the loop to their host.
//
// It acts only on refs that it has been shown, and saves every call that it can: it keeps a snapshot until a click, fills a form in one
// call where the tool has one, and ends by waiting for the expected text rather than reading the last page.

const lookLimitMs = 60_000;

/**
 * @typedef {import('../journeys.js').Step} Step
 * @typedef {Step & {ref: string, line: string}} Located
 *
 * @typedef {object} Hands A method that acts returns a snapshot if the tool gives one for free.
 * @property {RegExp} ref finds the ref on a line of a snapshot
 * @property {boolean} [searches] look shows only what matches the step, not the page
 * @property {(url: string) => Promise<void>} open
 * @property {(step: Step) => Promise<string>} look
 * @property {(text: string) => Promise<string|void>} waitFor
 * @property {(step: Located, lookAfter: boolean) => Promise<string|void>} click
 * @property {(step: Located) => Promise<void>} submit types and presses Enter
 * @property {(steps: Located[]) => Promise<void>} fill
 */

/** @param {Hands} hands @param {string} snapshot @param {Step} step @returns {Located|undefined} */
function locate(hands, snapshot, step) {
  if (step.page && !hands.searches && !snapshot.includes(`heading "${step.page}`)) return undefined;
  const line = snapshot.split('\n').find((l) => l.includes(`${step.role} "${step.name}"`) && hands.ref.test(l));
  return line ? { ...step, line, ref: line.match(hands.ref)[1] } : undefined;
}

/** @param {Hands} hands @param {import('../journeys.js').Journey} journey */
export async function drive(hands, journey, site) {
  let snapshot = '';
  async function find(step) {
    const deadline = performance.now() + lookLimitMs;
    for (let looks = 0; !locate(hands, snapshot, step); looks++) {
      if (performance.now() > deadline) throw new Error(`never saw ${step.role} "${step.name}"`);
      const waited = looks > 0 && step.act === 'click' ? await hands.waitFor(step.name) : undefined;
      snapshot = waited ?? (await hands.look(step));
    }
    return locate(hands, snapshot, step);
  }

  await hands.open(site.url + journey.start);
  let fields = [];
  for (const [i, wanted] of journey.steps.entries()) {
    const step = await find(wanted);
    if (step.act !== 'click' && !step.submit) {
      fields.push(step);
      continue;
    }
    if (fields.length > 0) await hands.fill(fields);
    fields = [];
    if (step.submit) await hands.submit(step);
    else snapshot = (await hands.click(step, i < journey.steps.length - 1)) ?? '';
  }
  if (!journey.endsAtClick) await hands.waitFor(journey.done);
}
