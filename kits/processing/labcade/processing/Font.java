package labcade.processing;

import java.util.Locale;
import processing.core.PFont;

/** A font with nominal measures, the same on every machine. Clients draw text in their own. */
final class Font extends PFont {
    private final int points;
    /** Whether each letter is as wide as it is high, as in the arcade font of many courses. */
    private final boolean isSquare;

    Font(String name, float size) {
        this.name = name;
        points = Math.max(1, Math.round(size));
        isSquare = name.toLowerCase(Locale.ROOT).replace(" ", "").contains("pressstart");
    }

    @Override
    public int getSize() {
        return points;
    }

    @Override
    public int getDefaultSize() {
        return points;
    }

    @Override
    public float ascent() {
        return isSquare ? 0.875f : 0.75f;
    }

    @Override
    public float descent() {
        return isSquare ? 0.125f : 0.2f;
    }

    @Override
    public float width(char letter) {
        return isSquare ? 1 : 0.55f;
    }
}
