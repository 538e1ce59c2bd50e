package labcade.processing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes each frame as what has changed on a canvas since the last. */
final class Frames {
    // These keep within a frame's limits.
    private static final int MAX_BYTES = 240 << 10;
    private static final int MAX_NUMBERS = 39_000;

    private final Pictures pictures;
    private Box window;
    private int background;
    private List<Mark> marks = Collections.emptyList();
    private List<Entity> entities = Collections.emptyList();
    private int lastId;

    Frames(Pictures pictures) {
        this.pictures = pictures;
    }

    Json next(Canvas canvas) {
        Json frame = Json.message("frame");
        List<Mark> shown = canvas.marks();
        if (window != canvas.window()) {
            window = canvas.window();
            frame.put("size", Json.array().add(window.width()).add(window.height()));
        }
        if (background != (canvas.background() | 0xff000000)) {
            background = canvas.background() | 0xff000000;
            frame.put("background", Json.colour(background));
        }
        if (shown != marks) {
            marks = shown;
            entities = match(shown);
            frame.put("entities", newestThatFit());
        }
        return frame;
    }

    /**
     * Gives each mark an entity. What has not changed keeps its id, or else a whole map would seem
     * to slide along when one tile changes. The rest are matched by kind and order.
     */
    private List<Entity> match(List<Mark> shown) {
        Map<Mark, Entity> before = new HashMap<>();
        for (Entity entity : entities) {
            before.put(entity.mark, entity);
        }
        List<Entity> matched = new ArrayList<>();
        for (Mark mark : shown) {
            matched.add(before.remove(mark));
        }
        Map<String, Deque<Entity>> changed = new HashMap<>();
        for (Entity entity : entities) {
            if (before.remove(entity.mark) != null) {
                changed.computeIfAbsent(entity.mark.kind(), kind -> new ArrayDeque<>()).add(entity);
            }
        }
        for (int i = 0; i < shown.size(); i++) {
            if (matched.get(i) == null) {
                Deque<Entity> alike = changed.get(shown.get(i).kind());
                int id = alike == null || alike.isEmpty() ? ++lastId : alike.remove().id;
                matched.set(i, new Entity(id, shown.get(i)));
            }
        }
        return matched;
    }

    private Json newestThatFit() {
        int first = entities.size();
        for (int bytes = 0, numbers = 0; first > 0; first--) {
            bytes += entities.get(first - 1).json.bytes() + 1;
            numbers += entities.get(first - 1).mark.numbers();
            if (bytes > MAX_BYTES || numbers > MAX_NUMBERS) {
                Output.cannotShow("so much in one frame, so what was drawn first has gone");
                break;
            }
        }
        Json list = Json.array();
        for (Entity entity : entities.subList(first, entities.size())) {
            list.add(entity.json);
        }
        return list;
    }

    private final class Entity {
        final int id;
        final Mark mark;
        final Json json;

        Entity(int id, Mark mark) {
            this.id = id;
            this.mark = mark;
            json = mark.entity(pictures).put("id", id);
        }
    }
}
