package demolition;

import processing.core.PConstants;

/** The four directions, in clockwise order. */
enum Way {
    UP(0, -1, PConstants.UP),
    RIGHT(1, 0, PConstants.RIGHT),
    DOWN(0, 1, PConstants.DOWN),
    LEFT(-1, 0, PConstants.LEFT);

    final int across;
    final int down;
    final int keyCode;

    Way(int across, int down, int keyCode) {
        this.across = across;
        this.down = down;
        this.keyCode = keyCode;
    }

    Way clockwise() {
        return values()[(ordinal() + 1) % 4];
    }
}
