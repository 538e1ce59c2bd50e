// Putting a handed-in game in the lobby, and taking it out.

import { askText, confirmed, toast } from "../../lib/dialogs.js";
import { isolate } from "../../lib/format.js";
import { Button } from "../../lib/forms.js";
import { html } from "../../lib/preact.js";
import { isAssistant } from "../role.js";
import { change } from "../state.js";

/** @import { VersionRow } from "../../lib/answers.js" */

/** @param {{version: VersionRow}} props */
export function ApprovalButton({ version: { id, name, offered_as } }) {
  if (isAssistant()) return null;
  const params = { id };
  const approve = async () => {
    const label = "Its title there. While a worker runs, anyone in the class can start it.";
    const initial = name.replace(/\.[^.]*$/, "");
    const title = await askText("Put this game in the lobby", label, { initial });
    if (title === undefined) return;
    await change("PUT api/admin/submissions/{id}/approval", { params, json: { title } });
    toast("Approved for the lobby");
  };
  const withdraw = async () => {
    const question = `Withdraw ${isolate(offered_as ?? "")}?`;
    if (await confirmed(question, "It leaves the lobby, and its rooms close.", "Withdraw"))
      await change("DELETE api/admin/submissions/{id}/approval", { params });
  };
  return html`
    <${Button} class="small" action=${offered_as ? withdraw : approve}>
      ${offered_as ? "Withdraw from the lobby" : "Put in the lobby…"}
    <//>`;
}
