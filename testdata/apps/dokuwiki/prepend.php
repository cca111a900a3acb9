<?php
// Runs before every script, so that the packaged files load this copy's settings.
define('DOKU_CONF', getenv('APP_DIR') . '/dokuwiki/conf/');
define('DOKU_SESSION_NAME', 'DokuWiki' . getenv('APP_PORT'));
