package labcade.processing;

import java.io.File;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;
import processing.core.PApplet;
import processing.core.PFont;
import processing.core.PGraphics;
import processing.core.PImage;
import processing.event.KeyEvent;
import processing.event.MouseEvent;

/**
 * Stands between a sketch and PApplet, and overrides whatever needs a screen, a clock or a file.
 * Its own methods are package-private, so that a sketch's methods never override them by chance.
 */
public class Sketch extends PApplet {
    private static final int DISPLAY_WIDTH = 1280;
    private static final int DISPLAY_HEIGHT = 720;

    private Recorder screen;
    private Window window;

    @SuppressWarnings("this-escape")
    public Sketch() {
        displayWidth = DISPLAY_WIDTH;
        displayHeight = DISPLAY_HEIGHT;
        randomSeed(Session.current.random.nextLong());
    }

    public static void main(String[] args) {
        runSketch(args, null);
    }

    public static void main(String className) {
        Session.current.open(className, null);
    }

    public static void main(String className, String[] args) {
        main(className);
    }

    public static void main(Class<?> sketch, String... args) {
        main(sketch.getName());
    }

    public static void runSketch(String[] args, PApplet instance) {
        String className = null;
        for (int i = args.length - 1; i >= 0; i--) {
            className = args[i].startsWith("--") ? className : args[i];
        }
        Session.current.open(className, instance);
    }

    public static int second() {
        return Calls.LocalDateTime.now().getSecond();
    }

    public static int minute() {
        return Calls.LocalDateTime.now().getMinute();
    }

    public static int hour() {
        return Calls.LocalDateTime.now().getHour();
    }

    @Override
    protected void runSketch(String[] args) {
        Session.current.open(null, this);
    }

    final void openWindow() {
        screen = new Recorder(this, true);
        window = new Window(screen, this);
        surface = window;
        focused = true;
        noiseSeed(Session.current.random.nextLong());
        size(DEFAULT_WIDTH, DEFAULT_HEIGHT);
        registerMethod("pre", window);
        settings();
        g = screen;
    }

    final Canvas canvas() {
        return screen.canvas;
    }

    final long frameNanos() {
        return window.frameNanos();
    }

    final void deliver(KeyEvent event) {
        handleKeyEvent(event);
    }

    final void deliver(MouseEvent event) {
        handleMouseEvent(event);
    }

    @Override
    public void size(int width, int height) {
        window.setSize(width, height);
    }

    @Override
    public void size(int width, int height, String renderer) {
        if (renderer.equals(P3D)) {
            Output.cannotShow("size() with P3D, so all is drawn flat");
        }
        size(width, height);
    }

    @Override
    public void fullScreen() {
        size(DISPLAY_WIDTH, DISPLAY_HEIGHT);
    }

    @Override
    public void fullScreen(int display) {
        fullScreen();
    }

    @Override
    public void fullScreen(String renderer) {
        fullScreen();
    }

    @Override
    public void fullScreen(String renderer, int display) {
        fullScreen();
    }

    @Override
    public int displayDensity() {
        return 1;
    }

    @Override
    public void pixelDensity(int density) {}

    @Override
    public void smooth(int level) {}

    @Override
    public void noSmooth() {}

    @Override
    public int millis() {
        return (int) TimeUnit.NANOSECONDS.toMillis(Session.current.clock.read());
    }

    @Override
    public void delay(int millis) {
        Calls.Thread.sleep(millis);
    }

    @Override
    public void thread(String name) {
        new Substitutes.Thread(() -> method(name)).start();
    }

    @Override
    public void exit() {
        Session.current.exit();
    }

    @Override
    public void exitActual() {
        throw new Exit(0);
    }

    @Override
    public String sketchPath() {
        return new File("").getAbsolutePath();
    }

    @Override
    public String sketchPath(String path) {
        return new File(Session.current.folder.resolve(path)).getAbsolutePath();
    }

    @Override
    public File dataFile(String path) {
        return new File(sketchPath(new File(path).isAbsolute() ? path : "data/" + path));
    }

    @Override
    public InputStream createInputRaw(String path) {
        File file = path == null ? null : Session.current.folder.find(path);
        return file == null ? null : createInput(file);
    }

    @Override
    public InputStream createInput(String path) {
        return createInputRaw(path);
    }

    @Override
    public PImage loadImage(String path, String extension) {
        return Session.current.pictures.load(path, this);
    }

    @Override
    public PImage requestImage(String path, String extension) {
        return loadImage(path, extension);
    }

    @Override
    public PFont createFont(String name, float size, boolean smooth, char[] charset) {
        return new Font(name, size);
    }

    @Override
    protected PGraphics makeGraphics(
            int width, int height, String renderer, String path, boolean primary) {
        Recorder layer = new Recorder(this, false);
        layer.setSize(width, height);
        return layer;
    }

    @Override
    public void save(String path) {}

    @Override
    public void saveFrame() {}

    @Override
    public void saveFrame(String path) {}
}
