// The field in which a guest types their name.

import { isolate } from "../lib/format.js";
import { Button, Field, Input } from "../lib/forms.js";
import { becomeGuest, justReplacedGuest, keepReplacedGuest } from "../lib/guests.js";
import { html, useState } from "../lib/preact.js";
import { guestName } from "../lib/storage.js";

/**
 * A new name is a new person, unless the guest says that only their name has changed.
 * @param {{hidden: boolean}} props
 */
export function GuestNameField({ hidden }) {
  const [name, setName] = useState(guestName.get());
  const [isRenaming, setIsRenaming] = useState(false);
  const edit = (/** @type {string} */ text) => {
    if (isRenaming) guestName.set(text.trim());
    else becomeGuest(text.trim());
    setName(text);
  };
  const keep = () => {
    keepReplacedGuest();
    setIsRenaming(true);
  };
  const replaced = !hidden && justReplacedGuest();
  const earlier = replaced && (isolate(replaced.name) || "the last guest");
  return html`
    <${Field} id="name-field" label="Your name" hidden=${hidden}>
      <${Input} id="name" name="name" maxlength="32" placeholder="Guest" value=${name} onEdit=${edit} />
    <//>
    ${
      earlier &&
      html`
        <p id="new-guest" class="muted" role="status">
          You will play as someone new, without the saves and packs of ${earlier}.
          <${Button} class="small" action=${keep}>They are mine: keep them<//>
        </p>`
    }`;
}
