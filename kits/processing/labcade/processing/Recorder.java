package labcade.processing;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import labcade.processing.Mark.Form;
import processing.core.PApplet;
import processing.core.PGraphics;
import processing.core.PImage;
import processing.core.PMatrix;
import processing.core.PMatrix2D;
import processing.core.PShape;
import processing.core.PShapeSVG;

/**
 * A renderer that puts marks on a {@link Canvas}. Processing itself works out modes, colours,
 * curves and the layout of text, and logs most calls that are not overridden here.
 */
final class Recorder extends PGraphics {
    private static final int MAX_PUSHES = 32;

    final Canvas canvas = new Canvas();

    private final PMatrix2D matrix = new PMatrix2D();
    private final Deque<PMatrix2D> pushed = new ArrayDeque<>();

    Recorder(PApplet sketch, boolean isScreen) {
        setParent(sketch);
        setPrimary(isScreen);
    }

    @Override
    public void setSize(int width, int height) {
        super.setSize(width, height);
        canvas.resize(width, height);
    }

    @Override
    public void beginDraw() {
        checkSettings();
        resetMatrix();
    }

    @Override
    protected void backgroundImpl() {
        canvas.clear(backgroundColor);
    }

    @Override
    protected void backgroundImpl(PImage image) {
        canvas.clear(backgroundColor);
        set(0, 0, image);
    }

    private void draw(Mark mark) {
        canvas.add(mark.under(matrix));
    }

    // Pictures and text

    @Override
    protected void imageImpl(
            PImage image, float x1, float y1, float x2, float y2, int u1, int v1, int u2, int v2) {
        if (image instanceof Recorder) {
            PMatrix2D place = matrix.get();
            place.translate(x1, y1);
            place.scale((x2 - x1) / (u2 - u1), (y2 - y1) / (v2 - v1));
            place.translate(-u1, -v1);
            drawLayer((Recorder) image, place);
            return;
        }
        Pictures pictures = Session.current.pictures;
        Picture picture = pictures.of(image);
        if (u1 != 0 || v1 != 0 || u2 != picture.width || v2 != picture.height) {
            picture = pictures.crop(picture, new Box(u1, v1, u2, v2));
        }
        boolean isInvisible = tint && tintColor >>> 24 == 0;
        if (picture != null && !isInvisible) {
            int shade = tint && tintColor != 0xffffffff ? tintColor : 0;
            draw(Mark.picture(picture, shade, u1 < u2 ? x1 : x2, y1, u1 < u2 ? x2 : x1, y2));
        }
    }

    private void drawLayer(Recorder layer, PMatrix2D place) {
        if (tint) {
            Output.cannotShow("tint() of what createGraphics() made");
        }
        Iterable<Mark> marks = layer.canvas.marks();
        int colour = visible(true, layer.canvas.background());
        if (colour != 0) {
            float[] corners = {0, 0, layer.width, layer.height};
            canvas.add(Mark.shape(Form.RECT, colour, 0, 0, corners).under(place));
        }
        for (Mark mark : marks) {
            canvas.add(mark.under(place));
        }
    }

    @Override
    public void set(int x, int y, PImage image) {
        if (image instanceof Recorder) {
            drawLayer((Recorder) image, new PMatrix2D(1, 0, x, 0, 1, y));
        } else {
            Picture picture = Session.current.pictures.of(image);
            canvas.add(Mark.picture(picture, 0, x, y, x + image.width, y + image.height));
        }
    }

    @Override
    public void set(int x, int y, int colour) {
        canvas.add(Mark.shape(Form.RECT, colour, 0, 0, x, y, x + 1, y + 1));
    }

    @Override
    protected void defaultFontOrDeath(String call, float size) {
        textFont = new Font("default", size);
    }

    @Override
    protected void textLineImpl(char[] buffer, int start, int stop, float x, float y) {
        String text = new String(buffer, start, stop - start);
        if (fillColor >>> 24 != 0 && !text.trim().isEmpty()) {
            float top = y - textAscent();
            float right = x + textWidthImpl(buffer, start, stop);
            draw(Mark.text(text, fillColor, x, top, right, top + textSize));
        }
    }

    // Shapes

    private static int visible(boolean isOn, int colour) {
        return isOn && colour >>> 24 != 0 ? colour : 0;
    }

    private void drawShape(Form form, boolean hasOutline, float... points) {
        int colour = visible(fill, fillColor);
        int outline = visible(stroke && hasOutline, strokeColor);
        if (colour != 0 || outline != 0) {
            draw(Mark.shape(form, colour, outline, strokeWeight, points));
        }
    }

    @Override
    protected void rectImpl(float x1, float y1, float x2, float y2) {
        drawShape(Form.RECT, true, x1, y1, x2, y2);
    }

    @Override
    protected void ellipseImpl(float x, float y, float width, float height) {
        drawShape(Form.ELLIPSE, true, x, y, x + width, y + height);
    }

    @Override
    protected void arcImpl(
            float x, float y, float width, float height, float start, float stop, int mode) {
        int corners = Mark.MAX_CORNERS - 1;
        float[] arc = Outlines.arc(new Box(x, y, x + width, y + height), start, stop, corners);
        float[] pie = Arrays.copyOf(arc, arc.length + 2);
        pie[arc.length] = x + width / 2;
        pie[arc.length + 1] = y + height / 2;
        boolean isClosed = mode == PIE || mode == CHORD;
        drawShape(Form.POLYGON, isClosed, mode == OPEN || mode == CHORD ? arc : pie);
        if (!isClosed) {
            drawLines(arc);
        }
    }

    @Override
    public void point(float x, float y) {
        float radius = Math.max(1, strokeWeight) / 2;
        if (visible(stroke, strokeColor) != 0) {
            Form form = strokeCap == ROUND && radius > 1 ? Form.ELLIPSE : Form.RECT;
            float[] corners = {x - radius, y - radius, x + radius, y + radius};
            draw(Mark.shape(form, strokeColor, 0, 0, corners));
        }
    }

    @Override
    public void line(float x1, float y1, float x2, float y2) {
        if (visible(stroke, strokeColor) != 0) {
            float weight = Math.max(strokeWeight, 0.1f);
            draw(Mark.shape(Form.LINE, strokeColor, 0, weight, x1, y1, x2, y2));
        }
    }

    private void drawLines(float[] points) {
        for (int i = 2; i < points.length; i += 2) {
            line(points[i - 2], points[i - 1], points[i], points[i + 1]);
        }
    }

    @Override
    public void beginShape(int kind) {
        super.beginShape(kind);
        vertexCount = 0;
        curveVertexCount = 0;
    }

    @Override
    public void endShape(int mode) {
        for (int i = 0; i < vertexCount; i++) {
            if (shape == POINTS) {
                point(vertices[i][X], vertices[i][Y]);
            } else if (shape == LINES && i % 2 == 1) {
                drawLines(corners(i - 1, i));
            } else if (shape == TRIANGLES && i % 3 == 2 || shape == TRIANGLE_STRIP && i >= 2) {
                drawShape(Form.POLYGON, true, corners(i - 2, i - 1, i));
            } else if (shape == TRIANGLE_FAN && i >= 2) {
                drawShape(Form.POLYGON, true, corners(0, i - 1, i));
            } else if ((shape == QUADS || shape == QUAD) && i % 4 == 3) {
                drawShape(Form.POLYGON, true, corners(i - 3, i - 2, i - 1, i));
            } else if (shape == QUAD_STRIP && i >= 3 && i % 2 == 1) {
                drawShape(Form.POLYGON, true, corners(i - 3, i - 2, i, i - 1));
            }
        }
        if (shape == POLYGON) {
            int[] all = new int[vertexCount];
            Arrays.setAll(all, index -> index);
            boolean isClosed = mode == CLOSE && vertexCount > 2;
            if (vertexCount > 2) {
                drawShape(Form.POLYGON, isClosed, Outlines.simplify(corners(all)));
            }
            if (!isClosed) {
                drawLines(corners(all));
            }
        }
        shape = 0;
    }

    private float[] corners(int... indices) {
        float[] points = new float[2 * indices.length];
        for (int i = 0; i < indices.length; i++) {
            points[2 * i] = vertices[indices[i]][X];
            points[2 * i + 1] = vertices[indices[i]][Y];
        }
        return points;
    }

    @Override
    public PShape loadShape(String path, String options) {
        return new PShapeSVG(parent.loadXML(path));
    }

    // Transformations

    @Override
    public void pushMatrix() {
        if (pushed.size() == MAX_PUSHES) {
            throw new IllegalStateException("pushMatrix() was called 32 times with no popMatrix()");
        }
        pushed.push(matrix.get());
    }

    @Override
    public void popMatrix() {
        if (pushed.isEmpty()) {
            throw new IllegalStateException("popMatrix() was called with no pushMatrix()");
        }
        matrix.set(pushed.pop());
    }

    @Override
    public void resetMatrix() {
        matrix.reset();
    }

    @Override
    public void translate(float x, float y) {
        matrix.translate(x, y);
    }

    @Override
    public void rotate(float angle) {
        matrix.rotate(angle);
    }

    @Override
    public void scale(float factor) {
        matrix.scale(factor);
    }

    @Override
    public void scale(float across, float down) {
        matrix.scale(across, down);
    }

    @Override
    public void shearX(float angle) {
        matrix.shearX(angle);
    }

    @Override
    public void shearY(float angle) {
        matrix.shearY(angle);
    }

    @Override
    public void applyMatrix(float n00, float n01, float n02, float n10, float n11, float n12) {
        matrix.apply(n00, n01, n02, n10, n11, n12);
    }

    @Override
    public PMatrix getMatrix() {
        return matrix.get();
    }

    @Override
    public PMatrix2D getMatrix(PMatrix2D target) {
        PMatrix2D copy = target == null ? new PMatrix2D() : target;
        copy.set(matrix);
        return copy;
    }

    @Override
    public void setMatrix(PMatrix2D source) {
        matrix.set(source);
    }

    @Override
    public float screenX(float x, float y) {
        return matrix.multX(x, y);
    }

    @Override
    public float screenY(float x, float y) {
        return matrix.multY(x, y);
    }

    // There are no pixels, so these calls are named in the log, and the sketch carries on.

    private void lackPixels(String call) {
        Output.cannotShow(call + " of the window, whose pixels all seem to be the background");
        if (pixels == null || pixels.length != width * height) {
            pixels = new int[width * height];
            Arrays.fill(pixels, canvas.background());
        }
    }

    @Override
    public void loadPixels() {
        lackPixels("loadPixels()");
    }

    @Override
    public int get(int x, int y) {
        lackPixels("get()");
        return super.get(x, y);
    }

    @Override
    public PImage get(int x, int y, int width, int height) {
        lackPixels("get()");
        return super.get(x, y, width, height);
    }

    @Override
    public PImage copy() {
        return get(0, 0, width, height);
    }

    @Override
    public void filter(int kind) {
        Output.cannotShow("filter() of the window");
    }

    @Override
    public void filter(int kind, float parameter) {
        filter(kind);
    }

    @Override
    public void mask(PImage image) {
        Output.cannotShow("mask() of the window");
    }

    @Override
    public void blend(
            PImage image, int sx, int sy, int sw, int sh, int x, int y, int w, int h, int mode) {
        Output.cannotShow("copy() or blend() onto the window");
    }

    @Override
    protected void blendModeImpl() {
        if (blendMode != BLEND) {
            Output.cannotShow("blendMode()");
        }
    }

    @Override
    protected void clipImpl(float x1, float y1, float x2, float y2) {
        Output.cannotShow("clip()");
    }

    @Override
    public void noClip() {}

    @Override
    public void texture(PImage image) {
        Output.cannotShow("texture()");
    }

    @Override
    public void box(float width, float height, float depth) {
        Output.cannotShow("box(), which is 3-D");
    }

    @Override
    public void sphere(float radius) {
        Output.cannotShow("sphere(), which is 3-D");
    }
}
