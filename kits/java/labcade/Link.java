package labcade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The address of any of a server's pages, with the parameters after it. */
final class Link {
    private static final int DEFAULT_PORT = 7878;
    private static final String FILE = "labcade-link.txt";
    private static final String PAGE = "/(ws|play|wall|admin|editor|kits|(watch|replay)/[^/]+)$";
    /** The system would take a number such as 2 or 1.5 for an address. */
    private static final String NUMBER = "(?i)(?!(\\d+\\.){3}\\d+$)([\\d.]+|0x[0-9a-f.x]+)";

    final Map<String, String> parameters = new HashMap<>();
    private final boolean isSecure;
    /** The host, the port and any path that a proxy adds. */
    private final String address;

    Link(String text) {
        String[] parts = text.strip().replaceAll("^[\"'<]+|[\"'>]+$", "").split("[?#&]", -1);
        boolean hasScheme = parts[0].contains("://");
        try {
            URI url = URI.create(hasScheme ? parts[0] : "http://" + parts[0]);
            String scheme = Spelling.lower(String.valueOf(url.getScheme()));
            boolean hasHost = url.getHost() != null && !url.getHost().matches(NUMBER);
            if (!hasHost || !List.of("http", "https", "ws", "wss").contains(scheme)) {
                throw new IllegalArgumentException(text);
            }
            isSecure = scheme.equals("https") || scheme.equals("wss");
            int port = url.getPort() < 0 && !hasScheme ? DEFAULT_PORT : url.getPort();
            String path = url.getRawPath().replaceAll("/+$", "");
            address = url.getHost() + (port < 0 ? "" : ":" + port) + path.replaceFirst(PAGE, "");
            for (int i = 1; i < parts.length; i++) {
                String[] pair = parts[i].split("=", 2);
                String value = pair.length < 2 ? "" : URLDecoder.decode(pair[1], UTF_8);
                parameters.putIfAbsent(pair[0], value);
            }
            if (path.matches(".*/watch/[^/]+")) {
                parameters.putIfAbsent("room", path.replaceAll(".*/", ""));
            }
        } catch (IllegalArgumentException unreadable) {
            throw noLink(text);
        }
    }

    private static Mistake noLink(String text) {
        String example = "http://lab-pc:7878/#code=KXQT7M";
        return new Mistake("\"" + text + "\" is not a link. One looks like " + example + ".");
    }

    /** Asks for a link, offering the last one that worked. */
    static Link askFor(Path folder) {
        Link usual;
        try {
            usual = new Link(Source.read(folder.resolve(FILE)));
        } catch (Mistake noneSaved) {
            usual = new Link("127.0.0.1");
        }
        while (true) {
            String answer =
                    Console.ask("Paste your lab's link, or press Enter for " + usual + " : ");
            try {
                // A lone word, such as "yes" or a lab code, answers some other question.
                if (!answer.matches("|.*([.:/]\\w|localhost).*")) {
                    throw noLink(answer);
                }
                return answer.isEmpty() ? usual : new Link(answer);
            } catch (Mistake mistake) {
                Console.tell(mistake.getMessage());
            }
        }
    }

    URI socket() {
        return URI.create((isSecure ? "wss://" : "ws://") + address + "/ws");
    }

    /** Adds the lab code to a link that has none, so that it opens with one click. */
    String withCode(String url) {
        return with(url, "code", parameters.get("code"));
    }

    String replay(String match) {
        return withCode(this + "replay/" + match);
    }

    /** Adds a secret after a link's #, unless there is none or the link has it. */
    static String with(String url, String name, String secret) {
        if (secret == null || secret.isEmpty() || url.contains("#" + name + "=")) {
            return url;
        }
        String separator = url.contains("#") ? "&" : "#";
        return url + separator + name + "=" + URLEncoder.encode(secret, UTF_8);
    }

    /** Saves the address and the lab code, but not a personal code or a room. */
    void remember(Path folder) {
        try {
            Files.writeString(folder.resolve(FILE), withCode(toString()) + "\n");
        } catch (IOException readOnly) {
            // The author is simply asked again the next time.
        }
    }

    @Override
    public String toString() {
        return (isSecure ? "https://" : "http://") + address + "/";
    }
}
