package labcade;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Turns what a bot chooses into messages. */
final class Controls {
    /** A client's message has at most 4 KiB. */
    private static final int NOTE_BYTES = 4000;

    private static final int NOTE_CHARACTERS = 256;
    private static final int MARKS = 64;

    /** The game's keys. A unit test has no game, and may press any. */
    List<String> keys;

    final List<Message> inputs = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    final List<Message> marks = new ArrayList<>();
    boolean hasNoted;
    private final Set<String> held = new LinkedHashSet<>();
    private final Set<String> pressed = new LinkedHashSet<>();

    /** Lets go of what the last choice pressed. */
    void beginChoice() {
        pressed.forEach(key -> edge(key, false));
        pressed.clear();
    }

    void press(String key) {
        check(key);
        if (!held.contains(key) && pressed.add(key)) {
            edge(key, true);
        }
    }

    void hold(String key) {
        check(key);
        if (held.add(key) && !pressed.remove(key)) {
            edge(key, true);
        }
    }

    void release(String key) {
        check(key);
        if (held.remove(key)) {
            edge(key, false);
        }
    }

    /** Presses the held keys, which the server let go of when the connection broke. */
    void holdAgain() {
        held.forEach(key -> edge(key, true));
    }

    /** Returns any note, and then the inputs. */
    List<Message> take() {
        List<Message> messages = new ArrayList<>();
        if (!notes.isEmpty() || !marks.isEmpty()) {
            hasNoted = true;
            messages.add(note());
        }
        messages.addAll(inputs);
        List.of(inputs, notes, marks).forEach(List::clear);
        return messages;
    }

    private Message note() {
        String text = String.join("\n", notes);
        List<Message> kept = new ArrayList<>(marks.subList(0, Math.min(MARKS, marks.size())));
        Message note = Message.of("note").with("text", Console.shorten(text, NOTE_CHARACTERS));
        note.with("marks", kept);
        while (Json.write(note).length() > NOTE_BYTES) {
            kept.remove(kept.size() - 1);
        }
        if (!note.text("text").equals(text) || kept.size() < marks.size()) {
            Reports.warn(
                    "A tick's notes and marks were too many, and only the first are kept.", null);
        }
        return note;
    }

    private void check(String key) {
        if (keys != null) {
            Spelling.checkKey(key, keys, false);
        }
    }

    private void edge(String key, boolean down) {
        inputs.add(Message.of("key").with("key", key).with("down", down));
    }
}
