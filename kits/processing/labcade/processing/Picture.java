package labcade.processing;

import java.util.Arrays;

/** A picture's pixels, which never change, and what is known of them. */
final class Picture {
    /** What scenes call it, which for a file is its folder and name, as in wall/solid. */
    final String kind;

    final int width;
    final int height;
    final int[] pixels;
    final boolean isOpaque;
    /** The smallest box around all that is not transparent. */
    final Box ink;

    /** The file as it was read, if clients can decode it. */
    byte[] file;
    /** The name that it was sent under. It is null until then, and empty if it cannot be sent. */
    String asset;

    Picture(String kind, int width, int height, int[] pixels) {
        this.kind = kind;
        this.width = width;
        this.height = height;
        this.pixels = pixels;
        int left = width;
        int top = height;
        int right = 0;
        int bottom = 0;
        int leastAlpha = 255;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int alpha = pixels[y * width + x] >>> 24;
                leastAlpha = Math.min(leastAlpha, alpha);
                if (alpha > 0) {
                    left = Math.min(left, x);
                    top = Math.min(top, y);
                    right = Math.max(right, x + 1);
                    bottom = y + 1;
                }
            }
        }
        isOpaque = leastAlpha == 255;
        ink = right == 0 ? new Box(0, 0, width, height) : new Box(left, top, right, bottom);
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Picture)) {
            return false;
        }
        Picture other = (Picture) object;
        return kind.equals(other.kind)
                && width == other.width
                && Arrays.equals(pixels, other.pixels);
    }

    @Override
    public int hashCode() {
        return kind.hashCode() * 31 + Arrays.hashCode(pixels);
    }
}
