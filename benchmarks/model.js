// A System One server that answers at once, as a flawless model would. It knows the journey, but can pick only what it is offered.
import { buffer } from 'node:stream/consumers';
import { listen } from './site.js';

const operations = { click: 'CLICK', check: 'CLICK', type: 'TYPE_TEXT', select: 'SELECT' };

/** @param {import('./journeys.js').Step} step */
function picksOf(step) {
  const pick = { operation: operations[step.act], name: step.act === 'select' ? step.text : step.name, text: step.text };
  return step.submit ? [pick, { ...pick, operation: 'PRESS_ENTER' }] : [pick];
}

const offered = (question, prefix, words) =>
  Object.entries(question.criteria).find(([id, description]) => id.startsWith(prefix) && description.includes(`"${words}"`))?.[0];

const choice = (id) => ({ type: 'choice', choice: id, confidence: 1, probabilities: { [id]: 1 } });

function answer(questions, picks) {
  const [next] = picks;
  const found = next && offered(questions.action, `${next.operation}:`, next.name);
  if (found) picks.shift();
  const fallback = (next ? ['MORE', 'WAIT'] : ['WAIT']).find((id) => id in questions.action.criteria);
  const answers = { action: choice(found ?? fallback ?? 'BLOCKED') };
  if (questions.value) answers.value = choice(offered(questions.value, '', next?.text) ?? Object.keys(questions.value.criteria).at(-1));
  if (questions.done) answers.done = { type: 'noul', noul: 0 };
  return answers;
}

export async function startModel() {
  let picks = [];
  let requests = [];
  const server = await listen(async (request, response) => {
    const body = await buffer(request);
    if (request.method !== 'POST' || request.url !== '/v1/systemone') return void response.writeHead(404).end();
    const { questions } = JSON.parse(body.toString());
    requests.push({ at: performance.now(), bytes: body.length, wanted: picks[0]?.name });
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ model: 'flawless', answers: answer(questions, picks), usage: { input_tokens: 0, output_tokens: 0 } }));
  });
  return {
    ...server,
    /** Starts on a journey, and returns the list that its requests will be added to. */
    play(journey) {
      picks = journey.steps.flatMap(picksOf);
      return (requests = []);
    },
  };
}
