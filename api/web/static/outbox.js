// Lines on their way to the server. They go in order, and outlast a reload.
import { newKey } from "./api.js";
import { deliver, seenAs, session } from "./live_table.js";

/**
 * Gives a function that sends a line. `onRefused` gets the problem, the move, and the texts that
 * were waiting behind it, which are not sent since they may rest on it.
 */
export function openOutbox({ onStored, onRefused }) {
  const name = `outbox ${session}`;
  const waiting = [JSON.parse(sessionStorage.getItem(name)) ?? []].flat();
  const save = () => sessionStorage.setItem(name, JSON.stringify(waiting));

  async function sendAll() {
    while (waiting.length) {
      const [move] = waiting;
      const query = { as_played: move.asPlayed, ...seenAs };
      const { ok, data } = await deliver("/moves", { body: { text: move.text }, query }, move.key);
      const behind = waiting.splice(0, ok ? 1 : Infinity).slice(1);
      save();
      if (ok) onStored(data);
      else
        onRefused(
          data,
          move,
          behind.map(({ text }) => text),
        );
    }
  }

  sendAll();
  return ({ text, asPlayed = false }) => {
    if (waiting.push({ text, asPlayed, key: newKey() }) === 1) sendAll();
    save();
  };
}
