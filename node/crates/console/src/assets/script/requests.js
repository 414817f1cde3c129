// Requests that change anything go one at a time, so that a save cannot overtake a send.

/** @type {Promise<unknown>} */
let last = Promise.resolve();

/** @template T @param {() => Promise<T>} task @returns {Promise<T>} */
export function inTurn(task) {
  const done = last.then(task);
  last = done.catch(() => {});
  return done;
}

/** @type {(answer: Response) => Promise<Document>} */
export const parse = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html");
