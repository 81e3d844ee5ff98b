// Shows the rows of a dictation while it is typed or dictated into the page.

import { socket } from "./api.js";
import { chip, fill, h } from "./dom.js";
import { summary } from "./words.js";

const PAUSE = 300;
const LONGEST = 20000;

export function livePreview(signal) {
  const element = h("div.live", { "aria-label": "Heard so far", role: "group" });
  let stream, timer;

  function close() {
    stream?.connection.close();
    stream = null;
  }

  function open(ward) {
    const own = { ward, sent: "", rows: new Map(), connection: socket(`live?${new URLSearchParams({ flowsheet: ward })}`) };
    const key = (row) => JSON.stringify([row.id, row.time, row.value]);
    own.ready = new Promise((resolve) => (own.connection.onopen = resolve));
    own.connection.onclose = () => stream === own && (close(), fill(element));
    own.connection.onmessage = ({ data }) => {
      for (const { change, observation, replaces } of JSON.parse(data).changes ?? []) {
        own.rows.delete(key(replaces ?? observation));
        if (change !== "withdrawn") own.rows.set(key(observation), summary("flowsheet", observation));
      }
      if (stream === own) fill(element, [...own.rows.values()].map(([name, value]) => chip(`${name}: ${value}`, "open")));
    };
    return own;
  }

  function send(text, ward) {
    // The stream can only be added to, so an edit to earlier words starts it again.
    if (stream && (stream.ward !== ward || !text.startsWith(stream.sent))) close();
    if (!text.trim() || text.length > LONGEST) return close(), fill(element);
    const own = (stream ??= open(ward));
    const more = text.slice(own.sent.length);
    own.sent = text;
    if (more) own.ready.then(() => own.connection.send(JSON.stringify({ text: more })));
  }

  signal.addEventListener("abort", () => (clearTimeout(timer), close()));
  return {
    element,
    follow(text, ward) {
      clearTimeout(timer);
      timer = setTimeout(send, PAUSE, text, ward);
    },
  };
}
