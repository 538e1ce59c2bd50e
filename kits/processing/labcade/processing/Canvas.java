package labcade.processing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a window shows, as marks in place of pixels. Many sketches repaint only what has changed, so
 * a mark stays until others cover it.
 */
final class Canvas {
    /** This keeps within a scene's limit on entities. */
    private static final int MAX_MARKS = 1900;
    /** This bounds the memory of a frame that draws without end. */
    private static final int MAX_FRESH_MARKS = 50_000;
    /** Under translucent floods that let less than this through, a mark has faded away. */
    private static final float FAINTEST = 0.05f;

    private static final int MAX_UNCOVERED_PARTS = 32;
    /** A scene has no place for anything much further off than this. */
    private static final Box WORLD = new Box(-1e6f, -1e6f, 1e6f, 1e6f);

    private Box window = new Box(0, 0, 1, 1);
    private int background;
    /** The marks that showed when last asked. The list is replaced, and never changed. */
    private List<Mark> shown = Collections.emptyList();

    private List<Mark> fresh = new ArrayList<>();
    private boolean isCleared;
    private List<Mark> lastFresh = new ArrayList<>();
    private boolean wasCleared;
    private boolean isFading;

    Box window() {
        return window;
    }

    int background() {
        return background;
    }

    void resize(int width, int height) {
        window = new Box(0, 0, width, height);
        lastFresh.clear();
    }

    void clear(int colour) {
        background = colour;
        fresh.clear();
        isCleared = true;
    }

    void add(Mark mark) {
        if (mark.floods(window) && mark.colour >>> 24 == 255) {
            clear(mark.colour);
            return;
        }
        fresh.add(mark);
        if (fresh.size() == MAX_FRESH_MARKS) {
            marks();
        }
    }

    /** Returns the marks that show, in drawing order. It is the same list until they change. */
    List<Mark> marks() {
        if (fresh.isEmpty() && !isCleared) {
            return shown;
        }
        // Most frames draw just what the last one did, which changes nothing.
        if (isFading || isCleared != wasCleared || !fresh.equals(lastFresh)) {
            List<Mark> all = new ArrayList<>(isCleared ? Collections.emptyList() : shown);
            all.addAll(fresh);
            List<Mark> visible = visible(all);
            shown = visible.equals(shown) ? shown : visible;
        }
        lastFresh = fresh;
        wasCleared = isCleared;
        fresh = new ArrayList<>(lastFresh.size());
        isCleared = false;
        return shown;
    }

    private List<Mark> visible(List<Mark> all) {
        List<Mark> visible = new ArrayList<>();
        List<Box> covers = new ArrayList<>();
        Set<Mark> seen = new HashSet<>();
        float strength = 1;
        isFading = false;
        for (int i = all.size() - 1; i >= 0; i--) {
            Mark mark = all.get(i);
            Box ink = mark.ink();
            if (mark.floods(window)) {
                isFading = true;
                strength *= 1 - (mark.colour >>> 24) / 255f;
                if (strength < FAINTEST) {
                    background = mark.colour | 0xff000000;
                    break;
                }
            } else if (!WORLD.contains(ink) || !seen.add(mark) || isHidden(ink, covers)) {
                continue;
            }
            if (visible.size() == MAX_MARKS) {
                Output.cannotShow("over " + MAX_MARKS + " things at once, so the oldest have gone");
                break;
            }
            visible.add(mark);
            Box cover = mark.cover();
            if (cover != null) {
                covers.add(cover);
            }
        }
        Collections.reverse(visible);
        return visible;
    }

    private boolean isHidden(Box ink, List<Box> covers) {
        if (!ink.overlaps(window)) {
            return true;
        }
        List<Box> uncovered = Collections.singletonList(ink.within(window));
        for (int i = 0; i < covers.size() && uncovered.size() < MAX_UNCOVERED_PARTS; i++) {
            if (covers.get(i).overlaps(ink)) {
                List<Box> parts = new ArrayList<>();
                for (Box part : uncovered) {
                    part.subtract(covers.get(i), parts);
                }
                uncovered = parts;
            }
        }
        return uncovered.isEmpty();
    }
}
