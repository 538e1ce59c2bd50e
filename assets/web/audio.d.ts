// The variable of static/audio.js, which the build takes from the crate quad-snd.

declare const audio_context: AudioContext | undefined;
