package labcade.processing;

import java.util.ArrayDeque;
import java.util.Queue;
import processing.core.PConstants;
import processing.data.JSONArray;
import processing.data.JSONObject;
import processing.event.KeyEvent;
import processing.event.MouseEvent;

/** Turns a tick's inputs into the events that a window would send. */
final class Controls {
    /** A held key repeats after half a second, and then about 15 times a second. */
    private static final int REPEAT_DELAY_TICKS = 30;

    private static final int REPEAT_TICKS = 4;

    private final boolean repeats;
    private final Queue<JSONObject> waiting = new ArrayDeque<>();
    private String heldKey;
    private int heldTicks;
    private boolean pressIsUnseen;
    private int pressX;
    private int pressY;

    Controls(boolean repeats) {
        this.repeats = repeats;
    }

    void apply(JSONArray inputs, Sketch sketch) {
        for (int i = 0; inputs != null && i < inputs.size(); i++) {
            waiting.add(inputs.getJSONObject(i));
        }
        heldTicks++;
        while (!waiting.isEmpty()) {
            boolean down = waiting.peek().getBoolean("down", false);
            // Many sketches poll keyPressed, and would miss a tap that no frame falls within.
            if (!down && pressIsUnseen) {
                break;
            }
            JSONObject input = waiting.remove();
            pressIsUnseen |= down;
            if (input.getString("type", "").equals("key")) {
                key(input.getString("key", ""), down, sketch);
            } else if (input.getString("type", "").equals("pointer")) {
                pointer(input.getInt("x", 0), input.getInt("y", 0), down, sketch);
            }
        }
        int late = heldTicks - REPEAT_DELAY_TICKS;
        if (repeats && heldKey != null && late >= 0 && late % REPEAT_TICKS == 0) {
            send(heldKey, KeyEvent.PRESS, sketch);
        }
    }

    void frameDrawn() {
        pressIsUnseen = false;
    }

    private void key(String name, boolean down, Sketch sketch) {
        if (down) {
            heldKey = name;
            heldTicks = 0;
        } else if (name.equals(heldKey)) {
            heldKey = null;
        }
        send(name, down ? KeyEvent.PRESS : KeyEvent.RELEASE, sketch);
    }

    private static void send(String name, int action, Sketch sketch) {
        int code = code(name);
        if (code == 0) {
            return;
        }
        boolean isCoded =
                code == PConstants.SHIFT || code >= PConstants.LEFT && code <= PConstants.DOWN;
        char key = isCoded ? PConstants.CODED : name.length() > 1 ? (char) code : name.charAt(0);
        long now = Session.current.clock.epochMillis();
        sketch.deliver(new KeyEvent(null, now, action, 0, key, code));
        if (action == KeyEvent.PRESS && !isCoded) {
            // A window's typed events have no code, and Processing then sets keyCode to 0.
            sketch.deliver(new KeyEvent(null, now, KeyEvent.TYPE, 0, key, 0));
        }
    }

    private static int code(String name) {
        switch (name) {
            case "up":
                return PConstants.UP;
            case "down":
                return PConstants.DOWN;
            case "left":
                return PConstants.LEFT;
            case "right":
                return PConstants.RIGHT;
            case "space":
                return ' ';
            case "enter":
                return PConstants.ENTER;
            case "shift":
                return PConstants.SHIFT;
            case "tab":
                return PConstants.TAB;
            case "backspace":
                return PConstants.BACKSPACE;
            default:
                return name.length() == 1 ? Character.toUpperCase(name.charAt(0)) : 0;
        }
    }

    /** Labcade sends only a button's edges, so the mouse jumps to each. */
    private void pointer(int x, int y, boolean down, Sketch sketch) {
        if (x != sketch.mouseX || y != sketch.mouseY) {
            mouse(sketch.mousePressed ? MouseEvent.DRAG : MouseEvent.MOVE, x, y, sketch);
        }
        if (down && !sketch.mousePressed) {
            pressX = x;
            pressY = y;
            mouse(MouseEvent.PRESS, x, y, sketch);
        } else if (!down && sketch.mousePressed) {
            mouse(MouseEvent.RELEASE, x, y, sketch);
            if (x == pressX && y == pressY) {
                mouse(MouseEvent.CLICK, x, y, sketch);
            }
        }
    }

    private static void mouse(int action, int x, int y, Sketch sketch) {
        int button = action == MouseEvent.MOVE ? 0 : PConstants.LEFT;
        long now = Session.current.clock.epochMillis();
        sketch.deliver(new MouseEvent(null, now, action, 0, x, y, button, 1));
    }
}
