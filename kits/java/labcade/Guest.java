package labcade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.UUID;

/**
 * Keeps a guest's secret, so that a program is the same guest on each run on one server. Its file
 * is in the home folder, since the program's own folder gets shared and handed in.
 */
final class Guest {
    private static final String SECRET = "guest-[0-9A-Z]{26}";

    private final Path file;

    Guest(Link link, Path folder, String name) {
        byte[] key = Json.write(List.of(link.toString(), folder.toString(), name)).getBytes(UTF_8);
        String home = System.getProperty("user.home");
        file = Path.of(home, ".labcade", "guests", UUID.nameUUIDFromBytes(key).toString());
    }

    /** Returns the secret, or null. */
    String load() {
        String secret = Source.read(file).strip();
        return secret.matches(SECRET) ? secret : null;
    }

    void save(String secret) {
        // Java calls a home folder that it cannot find "?".
        if (!file.isAbsolute() || !secret.matches(SECRET) || secret.equals(load())) {
            return;
        }
        try {
            Path folder = Files.createDirectories(file.getParent());
            if (Files.getFileAttributeView(folder, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
            }
            Files.writeString(file, secret + "\n");
        } catch (IOException readOnly) {
            // The next run is simply a new guest.
        }
    }
}
