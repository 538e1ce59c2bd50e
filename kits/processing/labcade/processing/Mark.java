package labcade.processing;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import processing.core.PMatrix2D;

/** One picture, shape or line of text that a sketch has drawn. It never changes. */
final class Mark {
    /** The most corners of a polygon in a scene. */
    static final int MAX_CORNERS = 16;

    private static final int MAX_TEXT_CHARS = 500;
    /** Letters seldom reach the edges of their box, and the box's measures are only nominal. */
    private static final float TEXT_MARGIN = 0.25f;

    enum Form {
        PICTURE,
        TEXT,
        RECT,
        ELLIPSE,
        LINE,
        POLYGON
    }

    final Form form;
    /** Two opposite corners, a line's ends, or a polygon's corners, as x, y, x, y and so on. */
    private final float[] points;

    private final Picture picture;
    private final String text;
    /** The fill, or a picture's tint. This and the outline are 0 for none. */
    final int colour;

    private final int outline;
    private final float stroke;

    private Mark(
            Form form,
            float[] points,
            Picture picture,
            String text,
            int colour,
            int outline,
            float stroke) {
        this.form = form;
        this.points = points;
        this.picture = picture;
        this.text = text;
        this.colour = colour;
        this.outline = outline;
        this.stroke = outline == 0 && form != Form.LINE ? 0 : stroke;
    }

    static Mark picture(Picture picture, int tint, float... corners) {
        return new Mark(Form.PICTURE, corners, picture, null, tint, 0, 0);
    }

    static Mark text(String text, int colour, float... corners) {
        String brief = text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS));
        return new Mark(Form.TEXT, corners, null, brief, colour, 0, 0);
    }

    static Mark shape(Form form, int colour, int outline, float stroke, float... points) {
        return new Mark(form, points, null, null, colour, outline, stroke);
    }

    /** Returns the mark as it looks under a transformation, as nearly as a scene can show it. */
    Mark under(PMatrix2D matrix) {
        boolean isUpright = Math.abs(matrix.m01) < 1e-4 && Math.abs(matrix.m10) < 1e-4;
        boolean isSameSize = matrix.m00 == 1 && matrix.m11 == 1;
        if (isUpright && isSameSize && matrix.m02 == 0 && matrix.m12 == 0) {
            return this;
        }
        float scale = (float) Math.sqrt(Math.abs(matrix.determinant()));
        Box box = Box.around(points);
        Form shown = form;
        float[] moved;
        if (isUpright || form == Form.LINE || form == Form.POLYGON) {
            moved = Outlines.transform(points, matrix);
        } else if (form == Form.RECT || form == Form.ELLIPSE && box.width() != box.height()) {
            shown = Form.POLYGON;
            float[] corners = form == Form.RECT ? Outlines.of(box) : Outlines.ellipse(box);
            moved = Outlines.transform(corners, matrix);
        } else {
            if (form != Form.ELLIPSE) {
                Output.cannotShow("rotate() or shear() of a picture or text, so it stays upright");
            }
            float[] middle = {(box.left + box.right) / 2, (box.top + box.bottom) / 2};
            middle = Outlines.transform(middle, matrix);
            float across = box.width() * scale / 2;
            float down = box.height() * scale / 2;
            moved =
                    new float[] {
                        middle[0] - across, middle[1] - down, middle[0] + across, middle[1] + down
                    };
        }
        if (form == Form.PICTURE && moved[3] < moved[1]) {
            Output.cannotShow("scale() that turns a picture upside down");
        }
        return new Mark(shown, moved, picture, text, colour, outline, stroke * scale);
    }

    String kind() {
        return form == Form.PICTURE ? picture.kind : form.name().toLowerCase(Locale.ROOT);
    }

    /** Returns a box that must be painted over for the mark to be gone. */
    Box ink() {
        Box box = Box.around(points);
        if (form == Form.PICTURE && !picture.isOpaque) {
            float across = (points[2] - points[0]) / picture.width;
            float down = box.height() / picture.height;
            return new Box(
                    points[0] + picture.ink.left * across,
                    box.top + picture.ink.top * down,
                    points[0] + picture.ink.right * across,
                    box.top + picture.ink.bottom * down);
        } else if (form == Form.TEXT) {
            return box.grown(-TEXT_MARGIN * Math.min(box.width(), box.height()));
        }
        // What a hairline leaves outside a box is too faint to keep the whole shape for.
        return form == Form.LINE || stroke > 1 ? box.grown(stroke / 2) : box;
    }

    /** Returns a box within which nothing shows through the mark, or null. */
    Box cover() {
        boolean isSolid = colour >>> 24 == 255;
        if (form == Form.PICTURE && picture.isOpaque && (isSolid || colour == 0)) {
            return Box.around(points);
        }
        boolean hasEdge = outline >>> 24 == 255;
        return form == Form.RECT && isSolid
                ? Box.around(points).grown(hasEdge ? stroke / 2 : 0)
                : null;
    }

    /** Returns whether this is a rectangle of one colour over all of a window. */
    boolean floods(Box window) {
        return form == Form.RECT && colour != 0 && Box.around(points).contains(window);
    }

    /** Returns the fields of the entity that shows the mark, but for its id. */
    Json entity(Pictures pictures) {
        Box box = Box.around(points);
        Json entity = Json.object().put("kind", kind());
        if (form == Form.LINE) {
            entity.put("x", points[0]).put("y", points[1]);
            entity.put("w", points[2] - points[0]).put("h", points[3] - points[1]);
        } else {
            entity.put("x", box.left).put("y", box.top);
            entity.put("w", Math.max(1, box.width())).put("h", Math.max(1, box.height()));
        }
        if (colour != 0) {
            entity.put(form == Form.PICTURE ? "tint" : "colour", Json.colour(colour));
        }
        if (outline != 0) {
            entity.put("outline", Json.colour(outline));
        }
        if (stroke > 0) {
            entity.put("stroke", stroke);
        }
        if (form == Form.TEXT) {
            return entity.put("text", text).put("align", "left");
        } else if (form == Form.PICTURE) {
            String asset = pictures.asset(picture);
            if (!asset.isEmpty()) {
                entity.put("sprite", asset);
            }
            return points[2] < points[0] ? entity.put("flip", true) : entity;
        } else if (form == Form.POLYGON) {
            Json corners = Json.array();
            for (int i = 0; i < points.length; i += 2) {
                corners.add(Json.array().add(points[i] - box.left).add(points[i + 1] - box.top));
            }
            entity.put("points", corners);
        }
        return entity.put("shape", kind());
    }

    /** Returns how many numbers the mark counts for, against a frame's limit. */
    int numbers() {
        return 11 + (form == Form.POLYGON ? points.length : 0);
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Mark)) {
            return false;
        }
        Mark other = (Mark) object;
        return form == other.form
                && picture == other.picture
                && colour == other.colour
                && outline == other.outline
                && Float.compare(stroke, other.stroke) == 0
                && Arrays.equals(points, other.points)
                && Objects.equals(text, other.text);
    }

    @Override
    public int hashCode() {
        // The bits of small whole floats differ only at the top, and must be spread out.
        int hash = colour;
        for (float point : points) {
            hash = hash * 8191 + Integer.rotateLeft(Float.floatToIntBits(point), 16);
        }
        return hash;
    }
}
