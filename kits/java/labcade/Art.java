package labcade;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds pictures, sounds and texts, among the built-in ones and beside the author's source. */
final class Art {
    private static final List<String> FOLDERS =
            List.of("", "sprites", "pictures", "images", "sounds", "assets");
    private static final List<String> PICTURES = List.of(".png", ".jpg", ".jpeg", ".sprite");
    private static final List<String> SOUNDS = List.of(".wav");
    private static final Map<String, Picture> BUILT_IN_PICTURES = Picture.table(BuiltIn.SPRITES);
    private static final Set<String> BUILT_IN_SOUNDS = Picture.table(BuiltIn.SOUNDS).keySet();

    /** The files that have been read. Saving one restarts a hosted game. */
    final Set<Path> files = new HashSet<>();

    private final Source source;
    private final Map<String, Picture> pictures = new HashMap<>();
    private final Map<String, Optional<String>> sounds = new HashMap<>();
    private final Map<String, byte[]> assets = new HashMap<>();
    private List<Message> unsent = new ArrayList<>();

    Art(Source source) {
        this.source = source;
    }

    Picture picture(String name, Place place) {
        if (!pictures.containsKey(name)) {
            String asset = supply(name, PICTURES);
            if (asset == null && !BUILT_IN_PICTURES.containsKey(name)) {
                warn("picture", name, PICTURES, BUILT_IN_PICTURES.keySet(), place);
            }
            Picture builtIn = BUILT_IN_PICTURES.getOrDefault(name, Picture.UNKNOWN);
            pictures.put(name, asset == null ? builtIn : Picture.measure(asset, assets.get(asset)));
        }
        return pictures.get(name);
    }

    /** Returns a sound's name in frames. */
    Optional<String> sound(String name) {
        if (!sounds.containsKey(name)) {
            Optional<String> found =
                    Optional.ofNullable(supply(name, SOUNDS))
                            .map(Art::withoutEnding)
                            .or(() -> Optional.of(name).filter(BUILT_IN_SOUNDS::contains));
            if (found.isEmpty()) {
                warn("sound", name, SOUNDS, BUILT_IN_SOUNDS, null);
            }
            sounds.put(name, found);
        }
        return sounds.get(name);
    }

    /** Supplies the author's music.wav, if they have one, which clients play as the game's tune. */
    void supplyMusic() {
        supply("music", SOUNDS);
    }

    /** Returns a text file of the pack, or else one of the author's. */
    String text(String name, Map<String, String> pack) {
        if (pack.containsKey(name)) {
            return pack.get(name);
        }
        byte[] data = read(name, "");
        if (data == null) {
            Set<String> known = new HashSet<>(pack.keySet());
            known.addAll(nearby(name).keySet());
            String hint = Spelling.didYouMean(lastPart(name), known);
            throw new Mistake(
                    "There is no file \"" + name + "\" in " + source.folder() + "." + hint);
        }
        return decode(data);
    }

    /** Returns the asset lines that must come before the next frame. */
    List<Message> takeAssets() {
        List<Message> taken = unsent;
        unsent = new ArrayList<>();
        return taken;
    }

    /** Returns a text file's content, however an editor saved it. */
    static String decode(byte[] data) {
        boolean isUtf16 = data.length > 1 && (data[0] & data[1] & 0xFE) == 0xFE;
        String text = new String(data, isUtf16 ? UTF_16 : UTF_8).replaceFirst("^\ufeff", "");
        return text.replace("\r\n", "\n").replace('\r', '\n').replace('\u00a0', ' ');
    }

    /** Queues the author's file of this name to be sent, and returns its asset's name or null. */
    private String supply(String name, List<String> endings) {
        boolean hasEnding = endings.stream().anyMatch(lastPart(name)::endsWith);
        for (String ending : hasEnding ? List.of("") : endings) {
            byte[] data = read(name, ending);
            if (data != null) {
                String path = Spelling.lower(name).replace('\\', '/');
                String asset = path.replaceAll("^[./]*/", "") + ending;
                if (assets.put(asset, data) == null) {
                    String text = Base64.getEncoder().encodeToString(data);
                    unsent.add(Message.of("asset").with("name", asset).with("data", text));
                }
                return asset;
            }
        }
        return null;
    }

    /** Returns the bytes of a file or of a resource in a jar, or null. */
    private byte[] read(String name, String ending) {
        Path file = nearby(name).get(lastPart(name) + ending);
        String resource = name.replace('\\', '/') + ending;
        try (InputStream in =
                file != null
                        ? Files.newInputStream(file)
                        : source.type.getClassLoader().getResourceAsStream(resource)) {
            if (file != null) {
                files.add(file);
            }
            return in == null ? null : in.readAllBytes();
        } catch (IOException error) {
            throw new Mistake("Cannot read " + resource + ": " + error);
        }
    }

    /** Returns the files that a name might mean, by their names in lower case. */
    private Map<String, Path> nearby(String name) {
        String inside = name.replace('\\', '/').replaceAll("^/+|[^/]*$", "");
        Map<String, Path> found = new TreeMap<>();
        try {
            for (Path home : source.homes()) {
                for (String folder : FOLDERS) {
                    for (Path file : Source.list(home.resolve(folder).resolve(inside))) {
                        if (Files.isRegularFile(file)) {
                            found.putIfAbsent(Spelling.lower(file.getFileName().toString()), file);
                        }
                    }
                }
            }
        } catch (InvalidPathException impossible) {
            return Map.of();
        }
        return found;
    }

    private void warn(
            String what, String name, List<String> endings, Set<String> builtIn, Place at) {
        List<String> own = new ArrayList<>(nearby(name).keySet());
        own.removeIf(file -> endings.stream().noneMatch(file::endsWith));
        own.replaceAll(Art::withoutEnding);
        String meant = Spelling.closest(withoutEnding(lastPart(name)), own);
        meant = meant == null ? closestBuiltIn(name, builtIn) : meant;
        String kinds = String.join(" or ", endings.subList(0, Math.min(2, endings.size())));
        String hint =
                meant == null
                        ? "Put a " + kinds + " file of that name in " + source.folder() + "."
                        : "Did you mean \"" + meant + "\"?";
        Reports.warn("There is no " + what + " \"" + name + "\". " + hint, at);
    }

    /** Also forgives a name without its game, or without its facing. */
    private static String closestBuiltIn(String name, Set<String> names) {
        Map<String, String> spellings = new HashMap<>();
        for (String full : new TreeSet<>(names)) {
            for (String whole : List.of(full, lastPart(full))) {
                for (String spelling : List.of(whole, whole.split("\\.")[0])) {
                    spellings.merge(spelling, full, (a, b) -> b.length() < a.length() ? b : a);
                }
            }
        }
        String meant = Spelling.closest(name, spellings.keySet());
        meant = meant == null ? Spelling.closest(lastPart(name), spellings.keySet()) : meant;
        return spellings.get(meant);
    }

    private static String lastPart(String name) {
        return Spelling.lower(name.substring(name.replace('\\', '/').lastIndexOf('/') + 1));
    }

    private static String withoutEnding(String name) {
        return name.replaceFirst("\\.[^./]*$", "");
    }
}
