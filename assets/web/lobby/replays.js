// The replays, which can be searched, narrowed to one's own, and followed back in time.

import { api, errorMessage } from "../lib/api.js";
import { formatTicks, formatTime, plural, sentence } from "../lib/format.js";
import { Button, Checkbox, Field, Input } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { playerSecret } from "../lib/storage.js";
import { MatchList, MatchRow } from "./lists.js";

/** @import { ListedReplay } from "../lib/answers.js" */
/** @typedef {{q?: string, mine?: true}} Filter */

const PAGE_ROWS = 20;
const REFRESH_MS = 6000;
/** A search waits for this long a pause in typing. */
const TYPING_PAUSE_MS = 250;

/** @param {Filter & {fair?: true, before?: string, limit?: number}} query */
function loadReplays(query) {
  return api("GET api/replays", { query: { limit: PAGE_ROWS, ...query } });
}

/** @param {{mayLoad: boolean}} props Nothing is loaded until the lab code is known. */
export function Replays({ mayLoad }) {
  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState("");
  const [isMine, setIsMine] = useState(false);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const filter = { q: search || undefined, mine: isMine || undefined };
  return html`
    <section>
      <h2>Recent replays</h2>
      <div class="row filters">
        <${Field} label="Search the replays">
          <${Input} id="find-replay" type="search" maxlength="64" placeholder="A name, game or pack" value=${typed} onEdit=${setTyped} />
        <//>
        ${playerSecret() && html`<${Checkbox} label="Only mine" checked=${isMine} onToggle=${setIsMine} />`}
      </div>
      ${mayLoad && html`<${FoundReplays} key=${JSON.stringify(filter)} filter=${filter} />`}
    </section>`;
}

/** @param {{filter: Filter}} props */
function FoundReplays({ filter }) {
  const [older, setOlder] = useState({ rows: /** @type {ListedReplay[]} */ ([]), hasMore: true });
  const isFiltered = Boolean(filter.q || filter.mine);
  // The first sight is fair, so that no busy bot fills it. Whoever looks further gets everything.
  const fair = (!isFiltered && older.rows.length === 0) || undefined;
  const { data: newest, error } = usePolling(() => loadReplays({ ...filter, fair }), REFRESH_MS, [
    fair,
  ]);
  const isNewest = (/** @type {ListedReplay} */ { id }) => newest?.some((it) => it.id === id);
  const replays = newest?.concat(older.rows.filter((replay) => !isNewest(replay)));
  const loadMore = async () => {
    // The rows that are shown are kept too, since new matches will push them off the first page.
    const known = fair ? await loadReplays(filter) : (replays ?? []);
    const page = await loadReplays({ ...filter, before: known.at(-1)?.id });
    setOlder({ rows: [...known, ...page], hasMore: page.length === PAGE_ROWS });
    requestAnimationFrame(() => {
      const links = document.querySelectorAll("#replays a");
      const firstNew = links[Math.min(replays?.length ?? 0, links.length - 1)];
      if (firstNew instanceof HTMLElement) firstNew.focus();
    });
  };
  const rows = replays?.map((replay) => {
    const link = `replay/${replay.id}`;
    const detail = `${formatTicks(replay.ticks)} · ${formatTime(replay.started_at)}`;
    return html`<${MatchRow} key=${replay.id} match=${replay} detail=${detail} link=${link} verb="Replay" />`;
  });
  const empty = isFiltered
    ? "No replay fits that."
    : "Every match is recorded, and will be listed here.";
  const hasMore = older.hasMore && (replays?.length ?? 0) >= (fair ? 1 : PAGE_ROWS);
  return html`
    <p class="for-readers" role="status">${isFiltered && rows && `${plural(rows.length, "replay")} shown`}</p>
    ${error && html`<p class="error">${sentence(errorMessage(error))}</p>`}
    <${MatchList} id="replays" rows=${rows} empty=${empty} />
    ${hasMore && html`<${Button} class="small" action=${loadMore}>More replays<//>`}`;
}
