import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;
import processing.core.PApplet;
import processing.core.PGraphics;
import processing.core.PImage;

/** A sketch that does what its file case.txt names, for the adapter's tests. */
public class Probe extends PApplet {
    private static int starts;

    private final List<String> said = new ArrayList<>();
    private String name;
    private PImage wall;

    @Override
    public void settings() {
        size(200, 100);
    }

    @Override
    public void setup() {
        name = loadStrings("case.txt")[0];
        wall = loadImage("\\Wall\\SOLID.png");
        background(10, 20, 30);
        noStroke();
        System.out.println("this is not a frame");
        if (name.equals("time")) {
            time();
        } else if (name.equals("chance")) {
            say(++starts + " " + new Random().nextInt() + " " + Math.random() + " " + random(9));
        } else if (name.equals("files")) {
            files();
        } else if (name.equals("slow")) {
            frameRate(20);
        }
    }

    private void time() {
        long began = System.currentTimeMillis();
        TimerTask task =
                new TimerTask() {
                    @Override
                    public void run() {
                        say("timer " + (System.currentTimeMillis() - began));
                    }
                };
        new Timer().schedule(task, 500, 1000);
        new Thread(
                        () -> {
                            delay(700);
                            say("thread " + millis());
                        })
                .start();
    }

    private void files() {
        try {
            say(new File("src/main/resources/level.txt").length() + " bytes");
            say(String.join("+", Files.readAllLines(Paths.get("C:\\work\\level.txt"))));
        } catch (IOException problem) {
            say(problem.toString());
        }
    }

    private void say(String words) {
        said.add(words);
    }

    @Override
    public void draw() {
        if (name.equals("shapes")) {
            shapes();
        } else if (name.equals("repaint")) {
            // Nothing is cleared, and a brick takes the place of the first of two walls.
            if (frameCount == 1) {
                image(wall, 0, 0);
                image(wall, 32, 0);
            } else if (frameCount == 3) {
                rect(0, 0, 16, 32);
                rect(16, 0, 16, 32);
            }
        } else if (name.equals("flood")) {
            for (int i = 0; i < 60_000; i++) {
                ellipse(random(200), random(100), 3, 3);
            }
            ellipse(Float.NaN, 1e30f, 3, 3);
            text("half \ud83d of a pair", 0, 20);
        } else if (name.equals("leak")) {
            createReader("level.txt").lines().findFirst();
        } else if (name.equals("crash") && frameCount == 3) {
            said.get(0);
        } else if (name.equals("exit") && frameCount == 3) {
            System.exit(0);
        } else if (name.equals("loop")) {
            while (frameCount == 3) {
                said.clear();
            }
        } else {
            background(0);
            text(name.equals("slow") ? "frame " + frameCount : String.join(", ", said), 0, 20);
        }
    }

    private void shapes() {
        background(255);
        translate(100, 50);
        tint(255, 0, 0, 128);
        pushMatrix();
        scale(-1, 1);
        image(wall, 0, 0);
        popMatrix();
        noTint();
        fill(0, 0, 255);
        rectMode(CENTER);
        rect(10, 10, 8, 4);
        triangle(20, 0, 30, 0, 20, 10);
        stroke(0);
        ellipse(50, 0, 10, 10);
        line(0, -10, -20, -30);
        textSize(20);
        textAlign(RIGHT);
        text("hi", 0, -30);
        PGraphics layer = createGraphics(20, 20);
        layer.beginDraw();
        layer.noStroke();
        layer.rect(1, 1, 2, 2);
        layer.endDraw();
        image(layer, 60, 0, 40, 40);
        rect(900, 0, 5, 5);
        filter(BLUR);
    }

    @Override
    public void keyPressed() {
        say(key == CODED ? "code " + keyCode : key == 'q' ? "Q" : "other");
    }

    @Override
    public void mouseClicked() {
        say("click " + mouseX + " " + mouseY);
    }
}
