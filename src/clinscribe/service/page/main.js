// Signs the user in, and shows the view that the address names.

import { call, session } from "./api.js";
import { composer } from "./composer.js";
import { button, field, fill, form, h } from "./dom.js";
import { review } from "./review.js";
import { worklist } from "./worklist.js";

const main = document.querySelector("main");
let showing;

async function show() {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  document.querySelector("dialog")?.close();
  if (location.hash.startsWith("#token=")) {
    session.token = decodeURIComponent(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#/");
  }
  fill(main); // the last patient must not stay on show while the next one loads
  let view;
  try {
    const setup = session.token && (await call("GET", "setup"));
    showUser(setup);
    view = setup ? await viewFor(setup, signal) : signIn();
  } catch (error) {
    if (error.status === 401) {
      session.token = null;
      showUser(null);
    }
    view = error.status === 401 ? signIn("That token is not valid.") : h("p.empty", { role: "alert" }, error.message);
  }
  if (signal.aborted) return;
  fill(main, view);
  (main.querySelector("[data-first]") ?? main).focus();
}

function viewFor(setup, signal) {
  const [, place, id] = location.hash.split("/");
  if (place === "new") return composer(setup, signal);
  return place === "drafts" ? review(encodeURIComponent(id), setup, signal) : worklist(setup);
}

function showUser(setup) {
  const signOut = () => {
    session.token = null;
    return show();
  };
  document.querySelector("nav").hidden = !setup;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === (location.hash || "#/") ? "page" : null;
  fill(document.getElementById("who"), setup && [setup.user.name, button("Sign out", signOut, "quiet")]);
}

function signIn(problem) {
  const submit = (data) => {
    session.token = data.get("token").trim();
    return show();
  };
  return form(
    "form.card.narrow",
    submit,
    h("h1", {}, "Sign in"),
    field("Your token", h("input", { name: "token", type: "password", required: true, "data-first": true })),
    problem && h("p.problem", { role: "alert" }, problem),
    h("button.primary", {}, "Sign in"),
  );
}

addEventListener("hashchange", show);
show();
