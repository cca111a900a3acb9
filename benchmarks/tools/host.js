// A flawless host model that takes no time, for a tool that leaves the loop to its host.
//
// It acts only on refs that it has been shown, and saves every call that it can: it keeps a snapshot until a click,
// and ends by waiting for the expected text rather than reading the last page.

const lookLimitMs = 60_000;

/**
 * @typedef {import('../journeys.js').Step} Step
 * @typedef {Step & {ref: string}} Located
 *
 * @typedef {object} Hands
 * @property {RegExp} ref finds the ref on a line of a snapshot
 * @property {(url: string) => Promise<void>} open
 * @property {(step: Step) => Promise<string>} look
 * @property {(text: string) => Promise<void>} waitFor
 * @property {(step: Located) => Promise<void>} click
 * @property {(step: Located) => Promise<void>} fill
 */

/** @param {Hands} hands @param {string} snapshot @param {Step} step @returns {Located|undefined} */
function locate(hands, snapshot, step) {
  if (step.page && !snapshot.includes(`heading "${step.page}`)) return undefined;
  const line = snapshot.split('\n').find((l) => l.includes(`${step.role} "${step.name}"`) && hands.ref.test(l));
  return line ? { ...step, ref: line.match(hands.ref)[1] } : undefined;
}

/** @param {Hands} hands @param {import('../journeys.js').Journey} journey */
export async function drive(hands, journey, site) {
  let snapshot = '';
  async function find(step) {
    const deadline = performance.now() + lookLimitMs;
    for (let looks = 0; !locate(hands, snapshot, step); looks++) {
      if (performance.now() > deadline) throw new Error(`never saw ${step.role} "${step.name}"`);
      if (looks > 0 && step.act === 'click') await hands.waitFor(step.name);
      snapshot = await hands.look(step);
    }
    return locate(hands, snapshot, step);
  }

  await hands.open(site.url + journey.start);
  for (const wanted of journey.steps) {
    const step = await find(wanted);
    if (step.act !== 'click') {
      await hands.fill(step);
      continue;
    }
    await hands.click(step);
    snapshot = '';
  }
  if (!journey.endsAtClick) await hands.waitFor(journey.done);
}
