package labcade.processing;

import processing.core.PApplet;
import processing.core.PSurfaceNone;

/** The surface of a sketch that has no screen. It is public because Processing calls pre(). */
public final class Window extends PSurfaceNone {
    private static final float MAX_FRAME_RATE = 1000;
    private static final int MAX_SIDE = 4096;

    private final Recorder screen;
    private final PApplet owner;
    private float rate = 60;

    Window(Recorder screen, PApplet owner) {
        super(screen);
        this.screen = screen;
        this.owner = owner;
    }

    @Override
    public void setSize(int width, int height) {
        owner.width = owner.pixelWidth = PApplet.constrain(width, 1, MAX_SIDE);
        owner.height = owner.pixelHeight = PApplet.constrain(height, 1, MAX_SIDE);
        screen.setSize(owner.width, owner.height);
    }

    @Override
    public void setFrameRate(float fps) {
        rate = fps > 0 ? Math.min(fps, MAX_FRAME_RATE) : 1;
    }

    /** Replaces the frame rate that Processing has just measured by the real clock. */
    public void pre() {
        owner.frameRate = rate;
    }

    long frameNanos() {
        return Math.round(1e9 / rate);
    }
}
