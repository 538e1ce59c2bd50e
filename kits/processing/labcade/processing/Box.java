package labcade.processing;

import java.util.List;

/** An upright rectangle. */
final class Box {
    final float left;
    final float top;
    final float right;
    final float bottom;

    /** Takes two opposite corners, in either order. */
    Box(float x1, float y1, float x2, float y2) {
        left = x1 < x2 ? x1 : x2;
        top = y1 < y2 ? y1 : y2;
        right = x1 < x2 ? x2 : x1;
        bottom = y1 < y2 ? y2 : y1;
    }

    /** Returns the smallest box around some points, given as x, y, x, y and so on. */
    static Box around(float[] points) {
        float left = points[0];
        float top = points[1];
        float right = left;
        float bottom = top;
        for (int i = 2; i < points.length; i += 2) {
            left = Math.min(left, points[i]);
            right = Math.max(right, points[i]);
            top = Math.min(top, points[i + 1]);
            bottom = Math.max(bottom, points[i + 1]);
        }
        return new Box(left, top, right, bottom);
    }

    float width() {
        return right - left;
    }

    float height() {
        return bottom - top;
    }

    Box grown(float margin) {
        return new Box(left - margin, top - margin, right + margin, bottom + margin);
    }

    boolean overlaps(Box other) {
        return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    }

    boolean contains(Box other) {
        return left <= other.left
                && other.right <= right
                && top <= other.top
                && other.bottom <= bottom;
    }

    /** Returns the part of this box that lies in another, which it must overlap. */
    Box within(Box other) {
        return new Box(
                Math.max(left, other.left),
                Math.max(top, other.top),
                Math.min(right, other.right),
                Math.min(bottom, other.bottom));
    }

    /** Adds the parts of this box that lie outside another to a list. */
    void subtract(Box hole, List<Box> parts) {
        if (!overlaps(hole)) {
            parts.add(this);
            return;
        }
        if (top < hole.top) {
            parts.add(new Box(left, top, right, hole.top));
        }
        if (hole.bottom < bottom) {
            parts.add(new Box(left, hole.bottom, right, bottom));
        }
        float from = Math.max(top, hole.top);
        float to = Math.min(bottom, hole.bottom);
        if (left < hole.left) {
            parts.add(new Box(left, from, hole.left, to));
        }
        if (hole.right < right) {
            parts.add(new Box(hole.right, from, right, to));
        }
    }
}
