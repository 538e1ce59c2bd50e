package labcade.processing;

import processing.core.PApplet;
import processing.core.PImage;

/** A sketch's copy of a picture, which remembers the file that it came from. */
final class Image extends PImage {
    /** The pixels as they were when last drawn. */
    Picture picture;

    Image(Picture picture, PApplet parent) {
        this.picture = picture;
        this.parent = parent;
        width = pixelWidth = picture.width;
        height = pixelHeight = picture.height;
        pixels = picture.pixels.clone();
        format = ARGB;
    }

    @Override
    public PImage get() {
        return new Image(Session.current.pictures.of(this), parent);
    }

    @Override
    public PImage copy() {
        return get();
    }
}
