/** Write a game or a bot for Labcade. Start with {@link labcade.Game} or {@link labcade.Bot}. */
package labcade;
