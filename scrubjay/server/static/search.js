// Searching the library, and the dates that narrow it.
import { get } from "./api.js";
import { citationCard } from "./citations.js";
import { $, empty, fill, onSubmit } from "./dom.js";
import { go } from "./route.js";
import { dates, entryNamed, state, update, watch } from "./store.js";

const LIMIT = 24;
let latest = "";

async function search({ route }, again = false) {
  const asked = { query: route.query, limit: LIMIT, ...dates() };
  const own = JSON.stringify(asked);
  if (own === latest && !again) return;
  latest = own;
  $("search").query.value = route.query;
  if (!route.query) return;
  update({ results: null });
  const results = await get("search", asked).then((found) => ({ found }), (error) => ({ error: error.message }));
  if (own === latest) update({ results });
}

function draw({ route, results }) {
  [$("since").value, $("until").value] = [route.since, route.until];
  if (!route.query || route.video) return;
  $("overview-title").textContent = `Moments for “${route.query}”`;
  const found = (results?.found ?? []).filter((citation) => entryNamed(citation.video)); // one may have been forgotten since
  const none = !results ? "Searching…" : (results.error ?? `Nothing matches${route.since || route.until ? " between those dates" : ""}.`);
  fill($("moments"), found.length ? found.map((citation) => citationCard(citation, { isNamed: true })) : [empty(none)]);
}

watch(["route"], search);
watch(["route", "results", "videos"], draw);
onSubmit($("search"), (form) => {
  const query = form.query.value.trim();
  if (query === state.route.query) search(state, true);
  go({ query, video: "" });
  $("overview").scrollIntoView({ block: "nearest" });
});
$("since").onchange = $("until").onchange = () => go({ since: $("since").value, until: $("until").value });
