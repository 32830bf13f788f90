// A starter for an agent in JavaScript. It needs Node.js and no package.
//
//     touchline check card_battler "cmd:node starter.js"
//
// It plays the legal move that it has played least in this game. Put your own in `choose`.

// Returns an action. `decision.view` has the sections that `hello.sections` explains.
function choose(hello, decision, memory) {
  const { seed, legal } = decision;
  if (hello.vector.length) {
    // Continuous actions: a number from -1 to 1 for each component.
    return hello.vector.map((_, place) => ((seed >>> (4 * place)) % 16) / 7.5 - 1);
  }
  const start = seed % legal.length; // chance that comes from the seed repeats with the tournament's
  const played = (action) => memory.get(action) ?? 0;
  const action = [...legal.slice(start), ...legal.slice(0, start)].reduce((best, other) =>
    played(other) < played(best) ? other : best,
  );
  memory.set(action, played(action) + 1);
  return action;
}

function reply(message) {
  console.log(JSON.stringify(message)); // print anything else with console.error
}

let hello;
const memories = new Map();

function memoryOf(episode) {
  if (!memories.has(episode)) memories.set(episode, new Map());
  return memories.get(episode);
}

function receive(line) {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    hello = message;
    reply({ protocol: 1 });
  } else if (message.type === "decide") {
    const actions = message.decisions.map((one) => choose(hello, one, memoryOf(one.episode)));
    reply({ id: message.id, actions });
  } else if (message.type === "end") {
    for (const game of message.games) memories.delete(game.episode); // game.score says how it went
  }
}

// Unlike `require`, this works whether Node takes the file for a module or for a script.
import("node:readline").then(({ createInterface }) => {
  createInterface({ input: process.stdin }).on("line", receive);
});
