from cdebrowser.gui.state.search import SearchController

Session = SearchController
