// Some pages notice that their data has changed only at the next turn of a quick interval, and
// pass the change on one step at each turn. An action is over once such a poll draws no more.

/** A page whose polls draw for more turns in a row than this has a clock, and is not waited for again. */
const MAX_DRAWN_TURNS = 6;

/** How many turns in a row must draw nothing: more once a poll has been seen to draw, and none for a clock. */
let quietTurns = 1;
/** The turn that was last seen, and how many have drawn or not since the action. @type {{turn: number, drawn: number, quiet: number, changed: boolean} | undefined} */
let polling;

const pollWatcher = new MutationObserver(() => {
  if (polling) polling.changed = true;
});

function forgetPolls() {
  polling = undefined;
  pollWatcher.disconnect();
}

/** Whether a poll may yet draw what the action did. It is asked once a frame. @returns {boolean} */
function awaitsPoll() {
  const turn = askHook("polls");
  if (turn === Infinity || quietTurns === 0) return false;
  if (!polling) {
    polling = { turn, drawn: 0, quiet: 0, changed: false };
    observeAll(pollWatcher);
  }
  if (turn !== polling.turn && polling.changed) {
    polling.quiet = 0;
    quietTurns = ++polling.drawn > MAX_DRAWN_TURNS ? 0 : 2;
  } else if (turn !== polling.turn) polling.quiet++;
  Object.assign(polling, { turn, changed: false });
  if (polling.quiet < quietTurns) return true;
  pollWatcher.disconnect();
  return false;
}
