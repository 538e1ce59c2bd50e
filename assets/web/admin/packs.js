// What students have made: look, play, approve, collect.

import { api, download } from "../lib/api.js";
import { button, confirmed, showDialog } from "../lib/dialogs.js";
import { el, refill, toast } from "../lib/dom.js";
import { playLink, when } from "../lib/uploads.js";
import { badge, change, fileName, ownLink, searchBox, table } from "./parts.js";

/** @typedef {import("../lib/uploads.js").Pack & {author: string | null, student_id: string | null}} Pack */

const search = searchBox("Find an author or pack", draw);
const list = el("div");
/** @type {Pack[]} */
let packs = [];
let className = "";

const collect = [
  button("Download everyone's", () =>
    download("api/admin/packs.zip", fileName(className, "packs", "zip")),
  ),
  button("…with every version", () =>
    download("api/admin/packs.zip?versions=all", fileName(className, "versions", "zip")),
  ),
];

/** @type {import("./shapes.js").Tab} */
export const packsTab = {
  id: "packs",
  title: "Packs",
  count: (overview) => overview.unapproved,
  panel: el("div", {}, el("div", { className: "row filters" }, search.input, collect), list),
  async update(overview) {
    className = overview.lab.class;
    packs = await api("api/admin/packs");
    draw();
  },
};

function draw() {
  const found = packs.filter((pack) =>
    search.finds(pack.author, pack.student_id, pack.name, pack.game),
  );
  const none =
    "No packs yet. Students make them with the lobby's editor; only you and the author see one until you approve it.";
  refill(
    list,
    table(
      ["Author", "Pack", "Game", "Latest", "Seen by", ""],
      found.map(row),
      packs.length > 0 ? "No pack matches." : none,
    ),
  );
}

/** @param {Pack} pack */
function row(pack) {
  const latest = pack.versions[pack.versions.length - 1];
  const approval = `uploads/${pack.id}/approval`;
  const approve = async () => {
    const { name } = await change("PUT", approval, { version: latest.number });
    toast(`Everyone can now play ${name}`);
  };
  const everyone = `everyone${pack.approved === latest.number ? "" : ` (v${pack.approved})`}, as ${pack.public_name}`;
  return [
    pack.author ?? badge("you"),
    el("b", {}, pack.name),
    pack.fighter ? `${pack.game} fighter` : pack.game,
    `v${latest.number}, ${when(latest.created_at)}`,
    pack.approved ? badge(everyone, "good") : badge(pack.author ? "author and you" : "only you"),
    [
      pack.approved !== latest.number && button("Approve", approve, "small primary", latest.id),
      pack.approved !== null &&
        button("Withdraw", () => change("DELETE", approval), "small", pack.id),
      ownLink("Play", playLink(pack, latest.id)),
      button("Files", () => showFiles(pack), "small", pack.id),
    ],
  ];
}

/** @param {Pack} pack */
async function showFiles(pack) {
  /** @type {{files: import("../lib/uploads.js").PackFile[]}} */
  const { files } = await api(`api/uploads/${pack.id}`);
  const shown = files.map(({ path, text }, index) =>
    el(
      "details",
      { open: index < 3 },
      el("summary", {}, path),
      el("pre", {}, text ?? "(not text)"),
    ),
  );
  const remove = async () => {
    if (
      !(await confirmed(`Delete ${pack.name}?`, "All its versions go. Its results stay.", "Delete"))
    )
      return;
    await api(`api/uploads/${pack.id}`, { method: "DELETE" });
    dialog.close();
  };
  const dialog = showDialog(`${pack.name}, by ${pack.author ?? "you"}`, shown, [
    button("Download", () => download(`api/uploads/${pack.id}/zip`, `${pack.name}.zip`)),
    button("Delete…", remove, "danger"),
  ]);
  dialog.classList.add("wide");
}
