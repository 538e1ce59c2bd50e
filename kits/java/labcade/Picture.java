package labcade;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A picture's name in frames, which is null if there is no such picture, and its size. */
final class Picture {
    static final Picture UNKNOWN = new Picture(null, 32, 32);

    final String name;
    final int w;
    final int h;

    private Picture(String name, int w, int h) {
        this.name = name;
        this.w = w;
        this.h = h;
    }

    /** Reads one of the tables in {@link BuiltIn}. */
    static Map<String, Picture> table(String[] lines) {
        Map<String, Picture> pictures = new HashMap<>();
        for (String line : lines) {
            String[] words = line.split(" ");
            for (int i = 3; i < words.length; i++) {
                String name = words[0].concat("/").concat(words[i]);
                int w = Integer.parseInt(words[1]);
                pictures.put(name, new Picture(name, w, Integer.parseInt(words[2])));
            }
        }
        return pictures;
    }

    /** Measures a PNG, a JPEG or a text sprite. */
    static Picture measure(String name, byte[] data) {
        ByteBuffer bytes = ByteBuffer.wrap(data);
        try {
            if (bytes.getInt(0) == 0x89504E47) {
                return new Picture(name, bytes.getInt(16), bytes.getInt(20));
            } else if (bytes.getChar(0) == 0xFFD8) {
                return jpeg(name, bytes);
            } else if (name.endsWith(".sprite")) {
                return textSprite(name, Art.decode(data));
            }
        } catch (IndexOutOfBoundsException | NumberFormatException cutShort) {
            throw damaged(name);
        }
        throw damaged(name);
    }

    private static Mistake damaged(String name) {
        return new Mistake(name + " is damaged, or is not a PNG, a JPEG or a text sprite.");
    }

    private static Picture jpeg(String name, ByteBuffer bytes) {
        int at = 2;
        while (true) {
            int marker = bytes.get(at + 1) & 0xFF;
            // These markers start a frame; the three among them that do not are tables.
            if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
                return new Picture(name, bytes.getChar(at + 7), bytes.getChar(at + 5));
            }
            at += marker == 0xFF ? 1 : 2 + bytes.getChar(at + 2);
        }
    }

    private static Picture textSprite(String name, String text) {
        List<String> lines =
                text.lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                        .collect(Collectors.toList());
        int scale =
                lines.stream()
                        .filter(line -> line.matches("scale\\s.*"))
                        .mapToInt(line -> Integer.parseInt(line.split("\\s+")[1]))
                        .findFirst()
                        .orElse(1);
        List<String> rows =
                lines.subList(lines.indexOf("frame"), lines.size()).stream()
                        .skip(1)
                        .takeWhile(line -> line.matches("\\S+") && !line.equals("frame"))
                        .collect(Collectors.toList());
        return new Picture(name, rows.get(0).length() * scale, rows.size() * scale);
    }
}
