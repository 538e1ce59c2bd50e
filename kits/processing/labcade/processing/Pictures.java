package labcade.processing;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import javax.imageio.ImageIO;
import processing.core.PApplet;
import processing.core.PConstants;
import processing.core.PImage;

/** Reads each picture once, and sends it to Labcade by the time that it is drawn. */
final class Pictures {
    // These keep within a pack's limits.
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final int MAX_TOTAL_BYTES = 24 << 20;
    private static final int MAX_FILES = 1500;
    private static final int MAX_SIDE = 4096;
    private static final int MAX_KIND_CHARS = 100;
    /** Pictures that a sketch makes are remembered up to this many pixels, to spare its memory. */
    private static final int MAX_MADE_PIXELS = 8 << 20;

    private static final int MAX_EARLY_BYTES = 16 << 10;
    private static final int STAND_IN_SIDE = 32;
    private static final int MAX_SEARCH_DEPTH = 8;

    private final Folder folder;
    private final Output output;
    private final Map<File, Picture> files = new HashMap<>();
    private final Map<Picture, Picture> made = new HashMap<>();
    private final Map<PImage, Picture> unchanged = new WeakHashMap<>();
    private final Set<String> assets = new HashSet<>();
    private long madePixels;
    private int sentBytes;
    private Boolean projectHasPictures;

    Pictures(Folder folder, Output output) {
        this.folder = folder;
        this.output = output;
    }

    /** Returns null for a picture that cannot be read, as Processing does. */
    synchronized PImage load(String path, PApplet sketch) {
        File found = folder.find(path);
        File file = found == null ? new File(path) : found;
        Picture picture = files.get(file);
        if (picture == null) {
            picture = found == null ? standIn(path) : read(file);
            if (picture == null) {
                Output.warn("The picture " + path + " is missing or cannot be read.");
                return null;
            }
            files.put(file, picture);
            // A client then has each frame of a walk before it is first drawn.
            if (picture.file != null && picture.file.length <= MAX_EARLY_BYTES) {
                asset(picture);
            }
        }
        return new Image(picture, sketch);
    }

    /** Returns what an image shows now. */
    synchronized Picture of(PImage image) {
        Image loaded = image instanceof Image ? (Image) image : null;
        Picture picture = loaded == null ? unchanged.get(image) : loaded.picture;
        if (picture == null || image.isModified()) {
            int[] pixels = Arrays.copyOf(image.pixels, image.width * image.height);
            for (int i = 0; image.format != PConstants.ARGB && i < pixels.length; i++) {
                boolean isMask = image.format == PConstants.ALPHA;
                pixels[i] = isMask ? pixels[i] << 24 | 0xffffff : pixels[i] | 0xff000000;
            }
            String kind = picture == null ? "image" : picture.kind;
            picture = remember(new Picture(kind, image.width, image.height, pixels));
            image.setModified(false);
            if (loaded == null) {
                unchanged.put(image, picture);
            } else {
                loaded.picture = picture;
            }
        }
        return picture;
    }

    /** Returns a part of a picture, or null if that is empty. */
    synchronized Picture crop(Picture whole, Box part) {
        Box all = new Box(0, 0, whole.width, whole.height);
        if (!part.overlaps(all)) {
            return null;
        }
        Box box = part.within(all);
        int width = (int) box.width();
        int height = (int) box.height();
        int[] pixels = new int[width * height];
        for (int y = 0; y < height; y++) {
            int start = (y + (int) box.top) * whole.width + (int) box.left;
            System.arraycopy(whole.pixels, start, pixels, y * width, width);
        }
        return pixels.length == 0 ? null : remember(new Picture(whole.kind, width, height, pixels));
    }

    /** Returns the name of a picture's asset, or an empty name if it has none. */
    synchronized String asset(Picture picture) {
        if (picture.asset != null) {
            return picture.asset;
        }
        byte[] data = picture.file == null ? encode(picture) : picture.file;
        if (assets.size() >= MAX_FILES || sentBytes + data.length > MAX_TOTAL_BYTES) {
            Output.cannotShow("so many different pictures");
            picture.asset = "";
            return picture.asset;
        }
        String extension = isJpeg(data) ? ".jpg" : ".png";
        String name = picture.kind;
        while (!assets.add(name)) {
            name = picture.kind + "-" + assets.size();
        }
        picture.asset = name + extension;
        sentBytes += data.length;
        String text = Base64.getEncoder().encodeToString(data);
        output.send(Json.message("asset").put("name", picture.asset).put("data", text));
        return picture.asset;
    }

    private Picture remember(Picture picture) {
        Picture known = made.get(picture);
        if (known == null && madePixels + picture.pixels.length <= MAX_MADE_PIXELS) {
            madePixels += picture.pixels.length;
            made.put(picture, picture);
        }
        return known == null ? picture : known;
    }

    private static Picture read(File file) {
        try {
            byte[] bytes = Files.readAllBytes(file.toPath());
            ImageIO.setUseCache(false);
            BufferedImage image = ImageIO.read(new ByteArrayInputStream(bytes));
            if (image == null) {
                return null;
            }
            int width = image.getWidth();
            int height = image.getHeight();
            int[] pixels = image.getRGB(0, 0, width, height, null, 0, width);
            Picture picture = new Picture(kind(file.getPath()), width, height, pixels);
            boolean fits = bytes.length <= MAX_FILE_BYTES && Math.max(width, height) <= MAX_SIDE;
            boolean isPng = bytes[1] == 'P';
            picture.file = fits && (isPng || isJpeg(bytes)) ? bytes : null;
            return picture;
        } catch (IOException unreadable) {
            return null;
        }
    }

    /** A project that was handed in without any of its pictures can still be run, with boxes. */
    private Picture standIn(String path) {
        if (projectHasPictures == null) {
            projectHasPictures = holdsPictures(new File("."), MAX_SEARCH_DEPTH);
        }
        if (projectHasPictures) {
            return null;
        }
        Output.warn("The project has no pictures, so labelled boxes stand in for them.");
        int[] pixels = new int[STAND_IN_SIDE * STAND_IN_SIDE];
        Picture picture = new Picture(kind(path), STAND_IN_SIDE, STAND_IN_SIDE, pixels);
        picture.asset = "";
        return picture;
    }

    private static boolean holdsPictures(File folder, int depth) {
        for (File entry : Folder.list(folder)) {
            // A build's reports and a manual have pictures of their own.
            boolean isSource = !entry.getName().matches("build|target|docs?|javadoc|\\..*");
            boolean isTop = depth == MAX_SEARCH_DEPTH;
            if (!isTop && entry.getName().matches("(?i).*\\.(png|jpe?g|gif)")
                    || isSource && depth > 0 && holdsPictures(entry, depth - 1)) {
                return true;
            }
        }
        return false;
    }

    private static String kind(String path) {
        List<String> parts = Folder.parts(path.toLowerCase(Locale.ROOT));
        String name = String.join("/", parts.subList(Math.max(0, parts.size() - 2), parts.size()));
        name = name.replaceFirst("\\.\\w+$", "").replaceAll("[^\\w/-]", "_");
        return name.substring(Math.max(0, name.length() - MAX_KIND_CHARS));
    }

    private static boolean isJpeg(byte[] file) {
        return file[0] == (byte) 0xff;
    }

    /** Makes a PNG, with every second pixel dropped as often as it takes to fit. */
    private static byte[] encode(Picture picture) {
        for (int step = 1; ; step *= 2) {
            int width = Math.max(1, picture.width / step);
            int height = Math.max(1, picture.height / step);
            BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
            for (int y = 0; y < height; y++) {
                for (int x = 0; x < width; x++) {
                    image.setRGB(x, y, picture.pixels[(y * picture.width + x) * step]);
                }
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try {
                ImageIO.setUseCache(false);
                ImageIO.write(image, "png", bytes);
            } catch (IOException problem) {
                throw new UncheckedIOException(problem);
            }
            if (bytes.size() <= MAX_FILE_BYTES && Math.max(width, height) <= MAX_SIDE) {
                return bytes.toByteArray();
            }
        }
    }
}
