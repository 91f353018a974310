// Keeps a page current: asks for it again, waits until it differs, and swaps only the parts that do.
const region = document.querySelector("[data-live]");
const served = new WeakMap(); // each part as the service sent it, before anyone typed in it or opened it
const SETTLE = 1000; // milliseconds
let asking;

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const timeless = (part) => part.outerHTML.replace(/<time.*?<\/time>/g, "");
const inUse = (part) => part.querySelector("textarea")?.value || part.contains(document.activeElement);

function renew(old, fresh) {
  if (served.get(old) === timeless(fresh)) {
    const times = fresh.querySelectorAll("time");
    old.querySelectorAll("time").forEach((time, index) => time.replaceWith(times[index]));
    return old;
  }
  served.set(fresh, timeless(fresh));
  for (const field of old.querySelectorAll("textarea, details")) {
    const twin = fresh.querySelector(`#${CSS.escape(field.id)}`);
    for (const key of ["value", "selectionStart", "selectionEnd", "open"]) {
      if (twin && key in field) twin[key] = field[key];
    }
  }
  old.replaceWith(fresh);
  centre(fresh.querySelector(".diagram"));
  return fresh;
}

function update(page) {
  const fresh = page.querySelector("[data-live]");
  const focused = document.activeElement;
  const top = focused.getBoundingClientRect().top;
  const places = new Map([...region.querySelectorAll(".choice")].map((it) => [it, it.getBoundingClientRect().top]));
  const olds = new Map([...region.children].map((part) => [part.id, part]));
  const wanted = new Set([...fresh.children].map((part) => part.id));
  for (const [id, old] of olds) {
    const gone = old.querySelector(".gone");
    if (gone) gone.hidden = wanted.has(id);
    if (!wanted.has(id) && !(gone && inUse(old))) old.remove();
    else if (!wanted.has(id)) served.delete(old);
  }
  let previous = null;
  for (let part of [...fresh.children]) {
    if (olds.has(part.id)) part = renew(olds.get(part.id), part);
    else served.set(part, timeless(part));
    let next = previous ? previous.nextElementSibling : region.firstElementChild;
    while (next && !wanted.has(next.id)) next = next.nextElementSibling;
    if (next !== part) region.insertBefore(part, next);
    previous = part;
  }
  const again = focused.isConnected ? focused : document.getElementById(focused.id);
  if (again && region.contains(again)) {
    again.focus({ preventScroll: true });
    if (top >= 0 && top < innerHeight) scrollBy(0, again.getBoundingClientRect().top - top);
  }
  for (const choice of region.querySelectorAll(".choice")) {
    if (!(Math.abs(places.get(choice) - choice.getBoundingClientRect().top) < 2)) settle(choice);
  }
  region.dataset.version = fresh.dataset.version;
  document.title = page.title;
}

// A button that has just slid under a finger must not take the tap that was meant for another question.
async function settle(choice) {
  choice.setAttribute("aria-disabled", "true");
  await pause(SETTLE);
  choice.removeAttribute("aria-disabled");
}

// On a narrow screen the diagram scrolls sideways, so begin where the run stands.
function centre(diagram) {
  const middle = (it) => it.getBoundingClientRect().left + it.getBoundingClientRect().width / 2;
  const here = diagram?.querySelector(".here");
  if (here) diagram.scrollLeft += middle(here) - middle(diagram);
}

async function follow() {
  for (;;) {
    // A browser has few connections to one host, so a tab that nobody sees holds none.
    while (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    const offline = document.getElementById("offline");
    const address = new URL(region.dataset.live, location);
    if (offline.hidden) address.searchParams.set("seen", region.dataset.version);
    asking = new AbortController();
    try {
      const response = await fetch(address, { signal: asking.signal, redirect: "manual" });
      if (response.type === "opaqueredirect") break;
      if (response.status === 404) return;
      if (!response.ok) throw new Error(response.statusText);
      update(new DOMParser().parseFromString(await response.text(), "text/html"));
      offline.hidden = true;
    } catch {
      if (!asking.signal.aborted) offline.hidden = false;
    }
    await pause(offline.hidden ? SETTLE : 3 * SETTLE);
  }
  document.getElementById("offline").hidden = true;
  document.getElementById("signed-out").hidden = false;
}

if (region) {
  for (const part of region.children) served.set(part, timeless(part));
  region.addEventListener("submit", (event) => event.submitter?.ariaDisabled && event.preventDefault());
  document.addEventListener("visibilitychange", () => document.hidden && asking?.abort());
  addEventListener("beforeunload", () => asking?.abort());
  centre(region.querySelector(".diagram"));
  follow();
}
