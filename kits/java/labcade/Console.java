package labcade;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;

/** Talks to the author. */
final class Console {
    private static BufferedReader keyboard;

    private Console() {}

    /** Prints text, which may be someone else's, without its control characters. */
    static void tell(String text) {
        System.out.println(text.replaceAll("[\\x00-\\x09\\x0b-\\x1f\\x7f-\\x9f]", " "));
    }

    /** Returns the author's answer, which is empty if there is no one to ask. */
    static String ask(String question) {
        System.out.print(question);
        System.out.flush();
        if (keyboard == null) {
            keyboard =
                    new BufferedReader(new InputStreamReader(System.in, Charset.defaultCharset()));
        }
        String answer;
        try {
            answer = keyboard.readLine();
        } catch (IOException closed) {
            answer = null;
        }
        if (answer == null) {
            System.out.println();
            return "";
        }
        return answer.strip();
    }

    /** Returns at most this many characters of a text, and never half of one. */
    static String shorten(String text, int most) {
        boolean fits = text.codePointCount(0, text.length()) <= most;
        return fits ? text : text.substring(0, text.offsetByCodePoints(0, most));
    }
}
