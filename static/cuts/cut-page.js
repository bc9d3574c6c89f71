import { find } from "../js/dom.js";
import { Desk } from "./desk.js";

new Desk(JSON.parse(String(find("#setup", HTMLScriptElement).textContent)));

// A page that the browser kept for its Back button has missed whatever was done in the span's editor.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
