package labcade.processing;

import java.util.Arrays;
import processing.core.PMatrix2D;

/** Makes and changes lists of corners, which are given as x, y, x, y and so on. */
final class Outlines {
    private Outlines() {}

    static float[] of(Box box) {
        return new float[] {
            box.left, box.top, box.right, box.top, box.right, box.bottom, box.left, box.bottom
        };
    }

    static float[] ellipse(Box box) {
        double last = 2 * Math.PI * (Mark.MAX_CORNERS - 1) / Mark.MAX_CORNERS;
        return arc(box, 0, last, Mark.MAX_CORNERS);
    }

    static float[] arc(Box box, double start, double stop, int corners) {
        float[] points = new float[2 * corners];
        for (int i = 0; i < corners; i++) {
            double angle = start + (stop - start) * i / (corners - 1);
            points[2 * i] = (float) (box.left + box.width() * (1 + Math.cos(angle)) / 2);
            points[2 * i + 1] = (float) (box.top + box.height() * (1 + Math.sin(angle)) / 2);
        }
        return points;
    }

    static float[] transform(float[] points, PMatrix2D matrix) {
        float[] moved = new float[points.length];
        for (int i = 0; i < points.length; i += 2) {
            moved[i] = matrix.multX(points[i], points[i + 1]);
            moved[i + 1] = matrix.multY(points[i], points[i + 1]);
        }
        return moved;
    }

    /** Drops the corners that add the least area, until a scene can carry the rest. */
    static float[] simplify(float[] outline) {
        // The search is quadratic, so a very long outline is thinned evenly first.
        int step = 1 + outline.length / 512;
        float[] points = new float[outline.length];
        int length = 0;
        for (int i = 0; i < outline.length; i += 2 * step) {
            points[length++] = outline[i];
            points[length++] = outline[i + 1];
        }
        for (; length > 2 * Mark.MAX_CORNERS; length -= 2) {
            int flattest = 0;
            float least = Float.MAX_VALUE;
            for (int i = 0; i < length; i += 2) {
                float area = area(points, (i + length - 2) % length, i, (i + 2) % length);
                if (area < least) {
                    least = area;
                    flattest = i;
                }
            }
            System.arraycopy(points, flattest + 2, points, flattest, length - flattest - 2);
        }
        return Arrays.copyOf(points, length);
    }

    private static float area(float[] points, int a, int b, int c) {
        return Math.abs(
                (points[b] - points[a]) * (points[c + 1] - points[a + 1])
                        - (points[c] - points[a]) * (points[b + 1] - points[a + 1]));
    }
}
