package labcade.processing;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Random;
import processing.core.PApplet;
import processing.data.JSONObject;

/** One run of a sketch, from a start message to the next. */
final class Session {
    private static final long SECOND_NANOS = 1_000_000_000;
    private static final int TICKS_PER_SECOND = 60;
    /** A draw that is due this near a tick belongs to it, whatever the rounding. */
    private static final long ROUNDING_NANOS = 1_000;

    /** The session that the sketch's redirected calls act on. */
    static volatile Session current;

    final Clock clock = new Clock();
    final Random random;
    final Folder folder;
    final Pictures pictures;

    private final SketchLoader loader;
    private final Controls controls;
    private final Frames frames;
    private Sketch sketch;
    private boolean exited;
    private long ticks;
    private long nextDrawNanos;

    Session(JSONObject start, Folder folder, Pictures pictures) throws IOException {
        this.folder = folder;
        this.pictures = pictures;
        folder.give(part(start, "files"));
        // Random's first numbers are alike for seeds that are alike, so the seed is spread out.
        random = new Random(start.getString("seed", "").hashCode() * 0x9e3779b97f4a7c15L);
        controls = new Controls(!part(start, "options").getString("repeat", "").equals("off"));
        frames = new Frames(pictures);
        loader = new SketchLoader(folder);
        current = this;
    }

    private static JSONObject part(JSONObject message, String name) {
        return message.isNull(name) ? new JSONObject() : message.getJSONObject(name);
    }

    /** Runs the sketch's main, settings and setup, and draws its first frame. */
    Json start(String className) throws Throwable {
        Thread.currentThread().setContextClassLoader(loader);
        try {
            runMain(className);
            if (sketch == null) {
                open(className, null);
            }
            sketch.handleDraw();
            nextDrawNanos = clock.nanos();
            drawUntil(nextDrawNanos);
        } catch (Exit exit) {
            accept(exit);
        }
        return frame();
    }

    Json tick(JSONObject message) {
        if (!exited) {
            try {
                controls.apply(message.getJSONArray("inputs"), sketch);
                long now = ++ticks * SECOND_NANOS / TICKS_PER_SECOND;
                drawUntil(now);
                clock.runUntil(now);
            } catch (Exit exit) {
                accept(exit);
            }
        }
        return frame();
    }

    /** Does what PApplet.runSketch does, short of opening a window. */
    void open(String className, PApplet instance) {
        if (sketch != null) {
            Output.cannotShow("a second window");
            return;
        }
        sketch = (Sketch) (instance == null ? create(className) : instance);
        sketch.openWindow();
    }

    void exit() {
        exited = true;
    }

    void close() {
        clock.stop();
    }

    private void runMain(String className) throws Throwable {
        for (Method method : loader.loadClass(className).getDeclaredMethods()) {
            if (method.toString().matches(".*static .*\\.main\\(java.lang.String\\[\\]\\).*")) {
                method.setAccessible(true);
                try {
                    method.invoke(null, (Object) new String[0]);
                } catch (InvocationTargetException wrapper) {
                    throw wrapper.getCause();
                }
            }
        }
    }

    private Object create(String className) {
        try {
            Constructor<?> constructor = loader.loadClass(className).getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException problem) {
            Throwable cause = problem.getCause();
            if (cause instanceof Exit) {
                throw (Exit) cause;
            }
            throw new ExceptionInInitializerError(cause == null ? problem : cause);
        }
    }

    private void drawUntil(long now) {
        while (nextDrawNanos <= now + ROUNDING_NANOS && !exited) {
            long due = nextDrawNanos > now - ROUNDING_NANOS ? now : nextDrawNanos;
            clock.runUntil(due);
            sketch.handleDraw();
            controls.frameDrawn();
            // A frame that sleeps holds up the next.
            nextDrawNanos = Math.max(due + sketch.frameNanos(), clock.nanos());
        }
    }

    private void accept(Exit exit) {
        if (exit.status != 0) {
            throw exit;
        }
        exited = true;
    }

    private Json frame() {
        Json frame = sketch == null ? Json.message("frame") : frames.next(sketch.canvas());
        return exited ? frame.put("phase", "ended") : frame;
    }
}
