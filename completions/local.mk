# A completion file for each program and shell: the shell's front end, with the engine quoted into
# it, so that the file works wherever it is put.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d

bashcompletion_DATA = $(bin_PROGRAMS:%=completions/bash/%)
zshcompletion_DATA = $(bin_PROGRAMS:%=completions/zsh/_%)
fishcompletion_DATA = $(bin_PROGRAMS:%=completions/fish/%.fish)

completion_tools = completions/embed.awk completions/engine.bash
make_completion = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -v program=$* \
	-f $(srcdir)/completions/embed.awk $(srcdir)/completions/engine.bash $< >$@.new && mv $@.new $@

completions/bash/%: completions/front.bash $(completion_tools)
	$(make_completion)
completions/zsh/_%: completions/front.zsh $(completion_tools)
	$(make_completion)
completions/fish/%.fish: completions/front.fish $(completion_tools)
	$(make_completion)

CLEANFILES += $(bashcompletion_DATA) $(zshcompletion_DATA) $(fishcompletion_DATA)
EXTRA_DIST += $(completion_tools) completions/front.bash completions/front.zsh completions/front.fish
